#pragma once

#include "gpu/stream.hpp"
#include "signal/cuda/jobs.hpp"

namespace warpglass::embedded {
std::string_view signal_fam_ptx();
std::string_view signal_rows_ptx();
std::string_view signal_sums_ptx();
}  // namespace warpglass::embedded

namespace warpglass::dsp::cuda {

inline constexpr gpu::Kernel<JoinSlicesJob> kJoinSlices{embedded::signal_rows_ptx, "signal_join_slices"};
inline constexpr gpu::Kernel<SegmentPowerJob> kSegmentMeans{embedded::signal_rows_ptx, "signal_segment_means"};
inline constexpr gpu::Kernel<SegmentPowerJob> kSegmentPower{embedded::signal_rows_ptx, "signal_segment_power"};
inline constexpr gpu::Kernel<SegmentPowerJob> kUsualSegmentPower{embedded::signal_rows_ptx,
                                                                 "signal_usual_segment_power"};
inline constexpr gpu::Kernel<SegmentPowerJob> kLongSegmentPower{embedded::signal_rows_ptx, "signal_long_segment_power"};
inline constexpr gpu::Kernel<HalfSampleJob> kHalfSamples{embedded::signal_rows_ptx, "signal_half_samples"};
inline constexpr gpu::Kernel<WignerRowsJob> kSmoothLags{embedded::signal_rows_ptx, "signal_smooth_lags"};
inline constexpr gpu::Kernel<WignerRowsJob> kWignerRows{embedded::signal_rows_ptx, "signal_wigner_rows"};

inline constexpr gpu::Kernel<ChannelsJob> kChannels{embedded::signal_fam_ptx, "signal_channels"};
inline constexpr gpu::Kernel<ChannelsJob> kChannelNorms{embedded::signal_fam_ptx, "signal_channel_norms"};
inline constexpr gpu::Kernel<PairsJob> kChannelPairs{embedded::signal_fam_ptx, "signal_channel_pairs"};

inline constexpr gpu::Kernel<WidenJob> kWiden{embedded::signal_sums_ptx, "signal_widen"};
inline constexpr gpu::Kernel<RunsJob> kExtents{embedded::signal_sums_ptx, "signal_extents"};
inline constexpr gpu::Kernel<RunsJob> kPowers{embedded::signal_sums_ptx, "signal_powers"};
inline constexpr gpu::Kernel<RunsJob> kPhases{embedded::signal_sums_ptx, "signal_phases"};
inline constexpr gpu::Kernel<RunsJob> kShapes{embedded::signal_sums_ptx, "signal_shapes"};

}  // namespace warpglass::dsp::cuda
