#pragma once

#include <array>
#include <limits>

#include "model/catalog.hpp"
#include "model/sensor_table.hpp"
#include "model/timeline.hpp"

namespace warpglass {

// No device counts past the range of a float. Within it, no sum or rate can overflow.
constexpr bool is_reading(double value) {
  return value >= std::numeric_limits<float>::lowest() && value <= std::numeric_limits<float>::max();
}

// Of a gauge, its values. Of an amount or a running total, its rate for each second.
struct SeriesTotals {
  Series series;
  std::optional<Sensor> sensor;
  std::int64_t samples = 0;
  std::optional<double> mean;
  std::optional<double> min;
  std::optional<double> max;
  std::optional<double> total;  // of an amount; the rise of a running total; a gauge's integral over seconds
  Duration covered{};           // by `total`
  std::array<double, kThrottleReasons.size()> bit_shares{};  // of a mask: the share of samples with each bit set
};

struct SourceTotals {
  Source source;
  std::vector<SeriesTotals> series;

  // Null when it was never read.
  const SeriesTotals* find(Sensor sensor) const;
};

class ReadingFold {
 public:
  explicit ReadingFold(const Catalog& catalog) : catalog_(catalog), tallies_(catalog.series.id_limit()) {}

  void add(const Sample& sample);
  // Every source, with or without samples.
  std::vector<SourceTotals> finish() const;

 private:
  struct Tally {
    SeriesTotals totals;
    double weighted_sum = 0;
    double weight = 0;
    std::optional<std::pair<Time, double>> last;

    void add(SeriesKind kind, const Sample& sample, double value);
    void observe(double value, double importance);
    void accumulate(double amount, Duration over);
  };

  const Catalog& catalog_;
  std::vector<Tally> tallies_;  // by series
};

// The first source of the device that read the sensor; null when none did.
const SeriesTotals* find_reading(const std::vector<SourceTotals>& sources, DeviceId device, Sensor sensor);

struct Energy {
  double joules = 0;
  Duration over{};
  bool from_power = false;  // integrated from readings of power, not read from the card's own counter
};

std::optional<Energy> energy_of(const std::vector<SourceTotals>& sources, DeviceId device);

}  // namespace warpglass
