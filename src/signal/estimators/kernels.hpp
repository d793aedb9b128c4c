#pragma once

// The vectorised loops of the estimators.

#include <array>
#include <span>

namespace warpglass::dsp::kernels {

bool are_finite(std::span<const float> values);

// Four rows share each load of the vector. Rows are floats, to halve the traffic, and sums are doubles.
inline constexpr std::size_t kRowsAtOnce = 4;
using RowGroup = std::array<const float*, kRowsAtOnce>;
using RowValues = std::array<double, kRowsAtOnce>;

RowValues dot_rows(const RowGroup& rows, std::span<const double> vector);
// Meanwhile it fetches as many floats as the rows hold, from `ahead` on.
void add_weighted_rows(const RowGroup& rows, const RowValues& weights, std::span<double> sum, const float* ahead);

// The same for two vectors or sums of `length` that lie end to end, so that each float is widened once for both.
using RowValuePair = std::array<RowValues, 2>;
RowValuePair dot_rows_twice(const RowGroup& rows, const double* vectors, std::size_t length);
void add_weighted_rows_twice(const RowGroup& rows, const RowValuePair& weights, double* sums, std::size_t length,
                             const float* ahead);

// A block holds so many samples of each channel: their real parts, then their imaginary parts.
inline constexpr std::size_t kBlockSamples = 256;
inline constexpr std::size_t kChannelFloats = 2 * kBlockSamples;

// One channel of output: the sum of the block's channels, each times its weight (a real and an imaginary part).
void mix_channels(const float* block, std::span<const float> weights, float* mixed);

// FastICA's sums for the source y that `weights` mixes from the block z, with v = |y|², g = 1/(0.1 + v) and g' = -g².
// Adds Σ z y* g for each channel and then Σ g' (y*)² as pairs of parts, and last Σ g + v g'.
inline constexpr float kContrastOffset = 0.1F;
constexpr std::size_t contrast_sum_count(std::size_t channels) { return 2 * channels + 3; }
void add_contrast_sums(const float* block, std::span<const float> weights, double* sums);

}  // namespace warpglass::dsp::kernels
