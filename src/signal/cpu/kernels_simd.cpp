#include <algorithm>
#include <array>
#include <cstring>
#include <numbers>

#include "base/simd.hpp"
#include "signal/backend.hpp"
#include "signal/cpu/kernels.hpp"

// Highway compiles this file, and the *_inl.hpp that it includes in this order, once for each set of instructions.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "signal/cpu/kernels_simd.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
#include "signal/cpu/vectors_inl.hpp"
#include "signal/cpu/butterflies_inl.hpp"
#include "signal/cpu/fft_inl.hpp"
#include "signal/cpu/arrays_inl.hpp"
#include "signal/cpu/spectra_inl.hpp"
#include "signal/cpu/wigner_inl.hpp"
#include "signal/cpu/statistics_inl.hpp"
// clang-format on

namespace warpglass::dsp::cpu::HWY_NAMESPACE {

const Kernels& kernels() {
  static constexpr Kernels kKernels{.lanes = kLanes,
                                    .widen = widen,
                                    .within_limit = within_limit,
                                    .forward = plain_fft<false>,
                                    .inverse = plain_fft<true>,
                                    .segment_spectrum = segment_spectrum,
                                    .reduce_segment_power = reduce_segment_power,
                                    .reduce = reduce,
                                    .scale = scale,
                                    .largest = largest,
                                    .interpolate = interpolate,
                                    .reverse = reverse,
                                    .wigner_tile = wigner_tile,
                                    .correlate_pair = correlate_pair,
                                    .extent = extent,
                                    .powers = powers,
                                    .polar = polar,
                                    .phase_steps = phase_steps,
                                    .pivot_sums = pivot_sums};
  return kKernels;
}

}  // namespace warpglass::dsp::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace warpglass::dsp::cpu {

const Kernels& chosen_kernels() { return WARPGLASS_SIMD(kernels)(); }

}  // namespace warpglass::dsp::cpu
#endif
