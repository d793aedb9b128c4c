#pragma once

#include <unordered_map>

#include "model/catalog.hpp"
#include "model/rollup.hpp"

namespace warpglass::feed {

// A roll-up with what a screen needs beyond the stored ones: a mean, and a name to pick a colour by.
struct Bucket {
  Time start;
  std::uint32_t key = 0;
  std::uint32_t count = 0;
  Candle candle;     // of the values; `max` alone for spans, whose longest it is
  double total = 0;  // of the values, or of the nanoseconds that spans cover
  NameId name{};     // of the longest span, or the first event
  StackId stack{};
};

struct Buckets {
  Duration width{};
  std::vector<Bucket> buckets;  // by key, then by time
};

// A sample's key is its series. A span's is its track and its kind. An event's is its track and whether it has a stack,
// so that a thread's samples do not hide its marks.
inline constexpr std::uint32_t kKindsInKey = 16;
constexpr std::uint32_t key_of(TrackId track, std::uint32_t kind) {
  return static_cast<std::uint32_t>(track) * kKindsInKey + kind;
}
constexpr TrackId track_in(std::uint32_t key) { return TrackId{key / kKindsInKey}; }

// An amount's size depends on the rate of sampling, so it is shown as a rate.
double shown_value(const Catalog& catalog, const Sample& sample, const SeriesValue& value);

// Folds rows, or finer buckets, into those that touch a range. It is fastest with each key's rows in order of time.
class BucketFold {
 public:
  // The width is a power of two.
  explicit BucketFold(Duration width, TimeRange range = {});

  Duration width() const { return width_; }
  // No longer than the width.
  void add(const Span& span);
  void add(const Event& event);
  void add(SeriesId series, Time time, double value);
  void add(const Bucket& finer);
  Buckets take();

 private:
  Time start_of(Time time) const { return time_at(nanoseconds(time) & -width_.count()); }

  Duration width_;
  TimeRange range_;
  std::unordered_map<std::uint32_t, std::vector<Bucket>> by_key_;
  std::vector<Bucket>* latest_ = nullptr;
};

}  // namespace warpglass::feed
