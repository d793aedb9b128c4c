#pragma once

#include "chart/cuda/jobs.hpp"
#include "gpu/stream.hpp"

namespace warpglass::embedded {
std::string_view chart_kernels_ptx();
}

namespace warpglass::chart::cuda {

inline constexpr gpu::Kernel<Pictures> kBinShapes{{embedded::chart_kernels_ptx, "chart_bin_shapes"}};
inline constexpr gpu::Kernel<Pictures> kPaintTiles{{embedded::chart_kernels_ptx, "chart_paint_tiles"}};
inline constexpr gpu::Kernel<Coding> kMeasureSegments{{embedded::chart_kernels_ptx, "chart_measure_segments"}};
inline constexpr gpu::Kernel<Coding> kPlaceSegments{{embedded::chart_kernels_ptx, "chart_place_segments"}};
inline constexpr gpu::Kernel<Coding> kWriteSegments{{embedded::chart_kernels_ptx, "chart_write_segments"}};
inline constexpr gpu::Kernel<Reducing> kReduceColumns{{embedded::chart_kernels_ptx, "chart_reduce_columns"}};

}  // namespace warpglass::chart::cuda
