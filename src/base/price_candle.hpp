#pragma once

#include <cstdint>
#include <limits>

namespace warpglass {

// The prices of one interval.
struct PriceCandle {
  std::int64_t time_ns = 0;  // its start, since 1970 in UTC
  double open = 0;
  double high = 0;
  double low = 0;
  double close = 0;
  double volume = std::numeric_limits<double>::quiet_NaN();  // NaN when it is not known
};

}  // namespace warpglass
