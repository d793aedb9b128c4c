#pragma once

#include <cstdint>

#include "base/time.hpp"

namespace warpglass::market {

// A product's trades are numbered in the order that they happened, without gaps.
using TradeId = std::int64_t;

struct Trade {
  TradeId id = 0;
  WallTime time;
  double price = 0;
  double size = 0;
};

}  // namespace warpglass::market
