#pragma once

// What the dashboard's Signal view draws. Times are in samples, frequencies in cycles per sample.

#include "signal/execution.hpp"
#include "signal/matrix.hpp"
#include "signal/samples.hpp"

namespace warpglass::service {

struct Region {
  std::uint64_t start = 0;
  std::uint64_t count = 0;
  double low = -0.5;
  double high = 0.5;
};

// The axes give the middles of the rows and of the columns.
struct Picture {
  dsp::Matrix cells;
  dsp::Axis rows;
  dsp::Axis columns;
  std::uint64_t samples_used = 0;  // fewer than the region's, when only its start is shown
};

// In dB of full scale, with a row for each time.
Result<Picture> waterfall_of(const dsp::Samples& capture, const Region& region, dsp::Reduction reduction,
                             const dsp::Execution& execution);
// In dB for each cycle per sample, in one row.
Result<Picture> spectrum_of(const dsp::Samples& capture, const Region& region, const dsp::Execution& execution);
// Signed, with a row for each time.
Result<Picture> wigner_plane_of(const dsp::Samples& capture, const Region& region, bool is_smoothed,
                                const dsp::Execution& execution);
// With a row for each cycle frequency. Both axes are relative to the middle of the region's band.
Result<Picture> correlation_surface_of(const dsp::Samples& capture, const Region& region, bool is_conjugate,
                                       const dsp::Execution& execution);

}  // namespace warpglass::service
