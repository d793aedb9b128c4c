#pragma once

#include <mutex>

#include "model/catalog.hpp"
#include "model/rollup.hpp"
#include "model/sensor_table.hpp"
#include "model/timeline.hpp"

namespace warpglass {

// A day of roll-ups of each device's main sensors, in memory that is taken when the sensor is first read. One thread
// adds, and any may read.
class DayHistory {
 public:
  static constexpr Duration kBucket{std::int64_t{1} << 36};  // 69 s
  static constexpr Duration kLength = std::chrono::hours{24};
  static constexpr std::array kKept{Sensor::busy, Sensor::temperature, Sensor::power};

  // Always with the same catalog.
  void add(const Catalog& catalog, const Sample& sample);
  // Of the day that ends then, oldest first, and no coarser than the resolution unless the buckets are.
  std::vector<Rollup> rollups(const std::string& device_uuid, Sensor sensor, Time end, Duration resolution) const;

 private:
  static constexpr std::int64_t kBuckets = kLength / kBucket + 2;

  struct Bucket {
    std::uint32_t count = 0;
    float first = 0;
    float min = 0;
    float max = 0;
    float last = 0;
  };
  struct Ring {
    std::vector<Bucket> buckets = std::vector<Bucket>(kBuckets);
    std::int64_t newest = 0;

    void add(std::int64_t number, float value);
  };

  Ring* ring_of(const Catalog& catalog, SeriesId id);

  mutable std::mutex mutex_;
  std::map<std::pair<std::string, Sensor>, Ring> rings_;
  std::vector<std::optional<Ring*>> rings_by_series_;  // null for a series that is not kept
};

}  // namespace warpglass
