#pragma once

// Where the products of two channels fall on the plane of cycle frequency and frequency.

#include "gpu/portable.hpp"

namespace warpglass::dsp {

// Channels count from the lowest frequency. Only pairs with upper >= lower are computed; the others mirror them. A
// diagonal is the pairs with one band of cycle frequencies, which are counted in steps of the grid from 0.
struct FamGrid {
  int channels = 0;  // a power of two
  int columns = 0;
  int band = 0;       // the cycle frequencies of one pair: -band / 2 to band / 2 - 1 about its diagonal's
  int max_cycle = 0;  // further ones are dropped
  int per_row = 1;    // odd
  int side_rows = 0;  // to either side of the middle one
  bool conjugate = false;
  bool coherence = false;

  WARPGLASS_PORTABLE int rows() const { return 2 * side_rows + 1; }
  WARPGLASS_PORTABLE int cycles() const { return 2 * max_cycle + 1; }

  WARPGLASS_PORTABLE int first_diagonal() const { return conjugate ? -least(reach(), channels) : 0; }
  WARPGLASS_PORTABLE int last_diagonal() const { return least(reach(), channels - (conjugate ? 2 : 1)); }
  WARPGLASS_PORTABLE int first_upper(int diagonal) const {
    return conjugate ? (diagonal + channels + 1) / 2 : diagonal;
  }
  WARPGLASS_PORTABLE int last_upper(int diagonal) const {
    return conjugate ? least(diagonal + channels, channels - 1) : channels - 1;
  }
  WARPGLASS_PORTABLE int lower(int diagonal, int upper) const {
    return conjugate ? diagonal + channels - upper : upper - diagonal;
  }

  WARPGLASS_PORTABLE int row(int cycle) const { return (cycle + side_rows * per_row + per_row / 2) / per_row; }
  WARPGLASS_PORTABLE int last_cycle(int row_index) const { return (row_index - side_rows) * per_row + per_row / 2; }

  // Of the pair in this order.
  WARPGLASS_PORTABLE int column(int first, int second) const {
    const int channel = (conjugate ? first - second + channels : first + second) / 2;
    if (columns == channels) return channel;
    const int nearest = (channel * columns + (columns % 2 == 0 ? channels / 2 : 0)) / channels;
    return least(nearest, columns - 1);
  }

  // A pair's products are scaled by `before` ahead of being squared, so that they fit a float.
  struct Scale {
    float before;
    float after;
  };
  // From the root-sum-squares of the two channels and of the strongest. `density` turns such a square into a density.
  WARPGLASS_PORTABLE Scale scale(float upper_norm, float lower_norm, float strongest, float density) const {
    constexpr float kEmptyShare = 1e-5F;  // 1e-10 in power
    constexpr float kLeastInvertible = 1e-37F;
    const float product = coherence ? upper_norm * lower_norm : strongest * strongest;
    const bool empty = upper_norm <= kEmptyShare * strongest || lower_norm <= kEmptyShare * strongest;
    const float before = product < kLeastInvertible || (coherence && empty) ? 0 : 1 / product;
    return {before, coherence ? 1 : product * density};
  }

 private:
  WARPGLASS_PORTABLE static int least(int a, int b) { return a < b ? a : b; }
  WARPGLASS_PORTABLE int reach() const { return (max_cycle + band / 2) / band; }
};

}  // namespace warpglass::dsp
