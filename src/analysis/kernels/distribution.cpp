#include "analysis/kernels/distribution.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "base/numbers.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kFullDistributions = 1000;
constexpr std::size_t kFewExactValues = 32;
constexpr int kFractionBits = 8;
constexpr std::uint64_t kCountMask = (1ULL << 48) - 1;

std::uint16_t bucket_of(std::uint64_t ns) {
  const int shift = std::max(0, static_cast<int>(std::bit_width(ns)) - kFractionBits - 1);
  return static_cast<std::uint16_t>((shift << kFractionBits) + (ns >> shift));
}

std::int64_t middle_of(std::uint64_t bucket) {
  const std::uint64_t shift = std::max<std::uint64_t>(bucket >> kFractionBits, 1) - 1;
  return static_cast<std::int64_t>(((bucket - (shift << kFractionBits)) << shift) + ((1ULL << shift) >> 1));
}

}  // namespace

Duration rounded_duration(double ns) {
  constexpr auto kLimit = static_cast<double>(kMaxNanoseconds);
  return Duration{std::isnan(ns) ? 0 : std::llround(std::clamp(ns, -kLimit, kLimit))};
}

Distribution Distribution::one_of_many(std::size_t made_before) {
  Distribution distribution;
  if (made_before >= kFullDistributions) distribution.most_exact_ = kFewExactValues;
  return distribution;
}

void Distribution::add(Duration duration) {
  duration = std::max(duration, Duration{});
  min_ = count_ == 0 ? duration : std::min(min_, duration);
  max_ = std::max(max_, duration);
  add_saturating(total_, duration);

  // Welford's update, which stays accurate when the deviation is tiny beside the mean.
  const auto value = static_cast<double>(duration.count());
  const double step = value - mean_;
  mean_ += step / static_cast<double>(++count_);
  squared_deviations_ += step * (value - mean_);

  keep(duration.count());
}

void Distribution::add(const Distribution& other) {
  if (other.count_ == 0) return;
  min_ = count_ == 0 ? other.min_ : std::min(min_, other.min_);
  max_ = std::max(max_, other.max_);
  add_saturating(total_, other.total_);

  const double step = other.mean_ - mean_;
  const double share = static_cast<double>(other.count_) / static_cast<double>(count_ + other.count_);
  squared_deviations_ += other.squared_deviations_ + step * step * share * static_cast<double>(count_);
  mean_ += step * share;
  count_ += other.count_;

  most_exact_ = std::max(most_exact_, other.most_exact_);
  if (!other.buckets_.empty()) give_up_values();
  for (const Bucket& bucket : other.buckets_) add_to_histogram(bucket.index, bucket.count);
  for (const std::int64_t ns : other.values_) keep(ns);
}

void Distribution::keep(std::int64_t ns) {
  if (buckets_.empty() && values_.size() < most_exact_) return values_.push_back(ns);
  if (!values_.empty()) give_up_values();
  add_to_histogram(bucket_of(ns), 1);
}

void Distribution::give_up_values() {
  for (const std::int64_t ns : std::exchange(values_, {})) add_to_histogram(bucket_of(ns), 1);
}

void Distribution::add_to_histogram(std::uint16_t index, std::uint64_t count) {
  // A binary search with no branch to mispredict, since durations come in no order.
  std::size_t at = 0;
  for (std::size_t left = buckets_.size(); left > 1; left -= left / 2) {
    at += buckets_[at + left / 2].index <= index ? left / 2 : 0;
  }
  if (buckets_.empty() || buckets_[at].index != index) {
    at += !buckets_.empty() && buckets_[at].index < index ? 1 : 0;
    buckets_.insert(buckets_.begin() + static_cast<std::ptrdiff_t>(at), {index, 0});
  }
  buckets_[at].count = (buckets_[at].count + count) & kCountMask;
}

std::int64_t Distribution::value_of_rank(std::int64_t rank) const {
  if (buckets_.empty()) return values_[static_cast<std::size_t>(rank)];
  for (const Bucket& bucket : buckets_) {
    rank -= static_cast<std::int64_t>(bucket.count);
    if (rank < 0) return std::clamp(middle_of(bucket.index), min_.count(), max_.count());
  }
  return max_.count();
}

Duration Distribution::quantile(double share) const {
  if (count_ == 0) return {};
  if (!std::is_sorted(values_.begin(), values_.end())) std::sort(values_.begin(), values_.end());
  const double place = std::clamp(share, 0.0, 1.0) * static_cast<double>(count_ - 1);
  const auto rank = static_cast<std::int64_t>(place);
  const Duration below{value_of_rank(rank)};
  const Duration above{value_of_rank(std::min(rank + 1, count_ - 1))};
  return below + scaled(above - below, place - static_cast<double>(rank));
}

DurationStatistics Distribution::statistics() const {
  DurationStatistics statistics{.count = count_,
                                .total = total_,
                                .min = min_,
                                .max = max_,
                                .mean = rounded_duration(mean_),
                                .median = quantile(0.5),
                                .p95 = quantile(0.95),
                                .p99 = quantile(0.99),
                                .exact = buckets_.empty()};
  if (count_ > 1) {
    statistics.deviation = rounded_duration(std::sqrt(squared_deviations_ / static_cast<double>(count_ - 1)));
  }
  return statistics;
}

}  // namespace warpglass
