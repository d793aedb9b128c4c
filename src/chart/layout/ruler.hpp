#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "chart/chart.hpp"

namespace warpglass::chart {

// The least and the greatest of the finite values that it is given.
class Extent {
 public:
  void add(double value) {
    if (!std::isfinite(value)) return;
    low_ = std::min(low_, value);
    high_ = std::max(high_, value);
  }
  bool empty() const { return low_ > high_; }
  Range range() const { return empty() ? Range{} : Range{low_, high_}; }

 private:
  double low_ = std::numeric_limits<double>::infinity();
  double high_ = -std::numeric_limits<double>::infinity();
};

inline double magnitude_of(Range range) { return std::max(std::abs(range.low), std::abs(range.high)); }

// The range, widened where it is too short for its ends to be told apart.
inline Range drawable(Range range) {
  range = {std::clamp(range.low, -kLargestValue, kLargestValue), std::clamp(range.high, -kLargestValue, kLargestValue)};
  const double magnitude = magnitude_of(range);
  if (magnitude < 1 / kLargestValue) return {-1, 1};
  if (range.length() > magnitude * 1e-13) return range;
  return {range.low - magnitude / 100, range.high + magnitude / 100};
}

// Places values along one side of a plot, in the picture's own pixels.
class Ruler {
 public:
  Ruler() = default;
  // The range must be drawable, and positive for a log scale.
  Ruler(Range range, bool log, double from, double to)
      : range_(range),
        log_(log),
        from_(from),
        to_(to),
        origin_(straight(range.low)),
        slope_((to - from) / (straight(range.high) - origin_)) {}

  // NaN for a value that has no place.
  double at(double value) const { return from_ + (straight(value) - origin_) * slope_; }
  // The pixel that holds it; far-off values stay within reach of an int.
  int pixel(double value) const {
    const double place = at(value);
    return place > -kFar ? static_cast<int>(std::min(place, kFar) + kFar) - static_cast<int>(kFar)
                         : -static_cast<int>(kFar);
  }
  double value_at(double pixel) const {
    const double value = origin_ + (pixel - from_) / slope_;
    return log_ ? std::exp(value) : value;
  }
  Range range() const { return range_; }
  bool is_log() const { return log_; }
  double length() const { return std::abs(to_ - from_); }

 private:
  static constexpr double kFar = 1 << 20;

  double straight(double value) const { return !log_ ? value : value > 0 ? std::log(value) : kAbsent; }

  Range range_;
  bool log_ = false;
  double from_ = 0;
  double to_ = 1;
  double origin_ = 0;
  double slope_ = 1;
};

// A ruler from `from` to `to` on which the data keeps these many pixels from each end.
inline Ruler fitted_ruler(Range data, bool log, double from, double to, double low_margin, double high_margin) {
  if (log && !(data.low > 0)) data = {1, 10};
  if (log && data.high < data.low * (1 + 1e-9)) data = {data.low / 2, data.high * 2};
  const double way = to > from ? 1 : -1;
  const double shrink = std::min(1.0, 0.6 * std::abs(to - from) / std::max(1.0, low_margin + high_margin));
  const Ruler inner{log ? data : drawable(data), log, from + way * low_margin * shrink,
                    to - way * high_margin * shrink};
  Range range{low_margin == 0 ? inner.range().low : inner.value_at(from),
              high_margin == 0 ? inner.range().high : inner.value_at(to)};
  if (log)
    range = {std::clamp(range.low, 1 / kLargestValue, kLargestValue / 10),
             std::clamp(range.high, 10 / kLargestValue, kLargestValue)};
  return {range, log, from, to};
}

}  // namespace warpglass::chart
