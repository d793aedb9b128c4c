#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/time.hpp"

namespace warpglass {

// All zero when `count` is.
struct DurationStatistics {
  std::int64_t count = 0;
  Duration total{};
  Duration min{};
  Duration max{};
  Duration mean{};
  Duration median{};
  Duration p95{};
  Duration p99{};
  std::optional<Duration> deviation;  // of a sample, so it takes two values
  bool exact = true;                  // if not, the median and the percentiles are within 0.2 %
};

// Durations in bounded memory: the values themselves at first, then a histogram of 256 buckets for each doubling.
class Distribution {
 public:
  static constexpr std::size_t kExactValues = 4096;

  Distribution() = default;
  // For one of many, such as one for each name: after the first thousand, they keep few exact values.
  static Distribution one_of_many(std::size_t made_before);

  // A negative duration counts as zero.
  void add(Duration duration);
  void add(const Distribution& other);

  std::int64_t count() const { return count_; }
  Duration total() const { return total_; }
  // `share` is from 0 to 1. Interpolates between the two nearest values.
  Duration quantile(double share) const;
  DurationStatistics statistics() const;

 private:
  struct Bucket {
    std::uint64_t index : 16;
    std::uint64_t count : 48;
  };

  void keep(std::int64_t ns);
  void give_up_values();
  void add_to_histogram(std::uint16_t index, std::uint64_t count);
  std::int64_t value_of_rank(std::int64_t rank) const;

  std::size_t most_exact_ = kExactValues;
  mutable std::vector<std::int64_t> values_;  // sorted when read
  std::vector<Bucket> buckets_;               // those in use, in order
  std::int64_t count_ = 0;
  Duration total_{};
  Duration min_{};
  Duration max_{};
  double mean_ = 0;
  double squared_deviations_ = 0;
};

// The nearest duration to a computed number of nanoseconds, held within the range of times.
Duration rounded_duration(double ns);
inline Duration scaled(Duration duration, double factor) {
  return rounded_duration(static_cast<double>(duration.count()) * factor);
}

}  // namespace warpglass
