#pragma once

#include <utility>
#include <vector>

#include "chart/chart.hpp"

namespace warpglass::chart {

// Candles that trades keep up to date, and that can bring a copy up to date cheaply.
class CandleList {
 public:
  // See LiveSettings for both.
  CandleList(Duration interval, std::size_t most) : fixed_interval_(interval.count()), most_(most) {}

  // Oldest first.
  Status set(std::vector<Candle> candles);
  // Replaces the candle of that time, or inserts it.
  void put(const Candle& candle);
  // Into the candle that holds its time, or a new one. Without a time, into the last. Gives that candle.
  Result<Candle> add_trade(double price, std::optional<WallTime> time, double volume);
  const std::vector<Candle>& all() const { return candles_; }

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
