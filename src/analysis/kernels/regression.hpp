#pragma once

#include <optional>
#include <span>

#include "analysis/kernels/least_squares.hpp"
#include "analysis/kernels/time_shares.hpp"

namespace warpglass {

// What the samples say of one column in one channel.
struct Coefficient {
  double value = 0;
  double error = 0;        // one standard error
  double error_floor = 0;  // the part of it that more samples would not remove
};
// By column; empty for a column that was not solved for. No entries at all when the channel was never read.
using Coefficients = std::vector<std::optional<Coefficient>>;

// Models each channel of a sample as the sum of each column's rate times its share of the sample. It keeps only the
// normal equations, so its size depends on the number of columns alone.
class Regression {
 public:
  // Whether an idle device reads zero, as it does for activity but not for power.
  Regression(std::size_t channels, bool idle_is_zero) : channels_(channels), idle_is_zero_(idle_is_zero) {}

  // One reading for each channel; empty where the sample lacks it.
  void add(std::span<const Share> shares, std::span<const std::optional<double>> readings);

  // In samples.
  double coverage_of(Column column) const { return column < coverage_.size() ? coverage_[column] : 0; }
  // The highest rate that a sample implies for its kernels.
  double peak_of(std::size_t channel) const { return channels_[channel].peak; }

  // `scale` is the size of the largest possible rate.
  Coefficients rates(std::size_t channel, double scale) const;
  // Of a channel's rates to those of the next channel, which every sample must have or lack together with it.
  Coefficients ratios(std::size_t numerator) const;

 private:
  struct Channel {
    std::int64_t rows = 0;
    std::int64_t busy_rows = 0;
    double sum = 0;
    double squares = 0;
    double products_with_next = 0;
    double peak = 0;
    std::vector<double> moments;
    SymmetricMatrix missed;  // the part of `gram_` from samples that lacked this channel
  };
  struct System;
  struct Fit;

  std::vector<std::size_t> unknowns_of_columns() const;
  System system_of(const Channel& channel) const;

  std::vector<Channel> channels_;
  bool idle_is_zero_;
  SymmetricMatrix gram_;
  std::vector<double> coverage_;
  std::vector<double> appearances_;
};

}  // namespace warpglass
