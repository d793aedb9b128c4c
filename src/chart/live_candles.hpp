#pragma once

#include <utility>
#include <vector>

#include "chart/chart.hpp"

namespace warpglass::chart {

// Candles that trades keep up to date, and that can bring a copy up to date cheaply.
class LiveCandles {
 public:
  LiveCandles(Duration interval, std::size_t most) : fixed_interval_(interval.count()), most_(most) {}

  // Returns the old ones, for the caller to free outside its lock. The new must be in order.
  std::vector<Candle> replace(std::vector<Candle> candles);
  void update(const Candle& candle);
  void trade(double price, std::optional<WallTime> time, double volume);

  // Writes what has changed since the last call.
  void refresh(std::vector<Candle>& copy);
  // How many of the oldest have been dropped since the last call.
  std::size_t take_dropped() { return std::exchange(dropped_, 0); }

 private:
  std::int64_t interval() const;
  void insert(std::size_t at, const Candle& candle);
  void drop_excess();

  std::int64_t fixed_interval_;
  std::size_t most_;
  std::vector<Candle> candles_;
  std::size_t changed_from_ = 0;
  std::size_t dropped_ = 0;
};

}  // namespace warpglass::chart
