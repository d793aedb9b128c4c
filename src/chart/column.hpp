#pragma once

#include <limits>

namespace warpglass::chart {

// What one pixel column shows of any number of points. `min` and `max` are of those that are finite.
struct Column {
  double first;
  double min;
  double max;
  double last;
};

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr Column kEmptyColumn{0, kInfinity, -kInfinity, 0};

}  // namespace warpglass::chart
