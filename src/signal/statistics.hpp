#pragma once

// The sums from which cumulants and RF-DNA are made. A device sums each run of samples, and the host joins the runs.

#include <cstdint>
#include <numbers>

#include "gpu/portable.hpp"

namespace warpglass::dsp {

// Cuts a record into regions, of which the last may be short, and each region into runs.
struct Runs {
  std::uint64_t samples = 0;
  std::uint64_t region_length = 0;
  std::uint64_t run_length = 0;

  // Runs are short enough to fill a GPU and for floats to sum, yet few even in a huge record.
  static Runs of(std::uint64_t samples, std::uint64_t region_length);

  WARPGLASS_PORTABLE std::uint64_t per_region() const { return (region_length + run_length - 1) / run_length; }
  std::uint64_t count() const {
    return samples / region_length * per_region() + (samples % region_length + run_length - 1) / run_length;
  }
  // The run after the last starts at the record's end.
  WARPGLASS_PORTABLE std::uint64_t first(std::uint64_t run) const {
    const std::uint64_t start = run / per_region() * region_length + run % per_region() * run_length;
    return start < samples ? start : samples;
  }
  WARPGLASS_PORTABLE std::uint64_t length(std::uint64_t run) const { return first(run + 1) - first(run); }
};

// Where a run lies in the plane. Sums about its own first sample keep their precision under a large offset.
struct RunExtent {
  double pivot_re, pivot_im;
  double sum_re, sum_im;  // of the distances from the pivot
  double reach;           // the largest of them, in I or Q
};

// Takes the mean from a sample and scales it to about 1, so that its sixth power fits a float.
struct Centring {
  float mean_re, mean_im;
  float scale;
  float rest_re, rest_im;  // what the mean lost as a float, scaled
};

// The sums of z^(p-q) conj(z)^q over a run of centred samples. Complex ones take two places.
struct RunPowers {
  static constexpr int kM20 = 0, kM21 = 2, kM30 = 3, kM31 = 5, kM40 = 7, kM41 = 9, kM42 = 11;
  static constexpr int kM60 = 12, kM61 = 14, kM62 = 16, kM63 = 18, kCount = 19;
  double sums[kCount];
};

inline constexpr double kTurn = 2 * std::numbers::pi;

// What unwrapping adds between two phases. The margin over pi keeps exact reversals from depending on rounding.
WARPGLASS_PORTABLE int turns_between(float phase, float next) {
  constexpr float kWrappingStep = 3.141595F;
  return int{next - phase < -kWrappingStep} - int{next - phase > kWrappingStep};
}

WARPGLASS_PORTABLE float unwrapped_step(float phase, float next) {
  return static_cast<float>(double{next} - phase + kTurn * turns_between(phase, next));
}

// Of the phase of a run, unwrapped from its own start.
struct RunPhase {
  double sum;
  double sum_by_index;
  double turns;  // added by unwrapping, up to the first sample of the next run
};

// What is added to that phase to take out the record's line: offset - slope * index.
struct PhaseLine {
  double offset;
  double slope;
};

// The sums of the first four powers of (value - pivot).
struct PivotSums {
  double pivot;
  double powers[4];
};

inline constexpr int kDnaDomains = 3;  // amplitude, phase and frequency

struct RunShape {
  PivotSums domains[kDnaDomains];
};

// The population moments of a sequence, which join without cancellation (Pebay, 2008).
struct Moments {
  double count = 0;
  double mean = 0;
  double m2 = 0, m3 = 0, m4 = 0;  // sums of powers about the mean

  static Moments of(const PivotSums& sums, std::uint64_t count);
  void join(const Moments& other);
};

}  // namespace warpglass::dsp
