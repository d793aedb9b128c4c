#pragma once

// One of the probe's kernels, run for a chosen amount of work: something known to look at in the dashboard.

#include "probe/bench.hpp"

namespace warpglass::probe {

struct SizedKernel {
  Ceiling ceiling;
  std::string_view name;
  std::string_view title;
  std::string_view unit;  // of the size
  double units_per_size;  // bytes, operations or launches
  std::int64_t usual_size;
  std::int64_t largest_size;
};

inline constexpr std::array kSizedKernels{
    SizedKernel{Ceiling::fp32, "fp32", "FP32 multiply-adds", "GFLOP", 1e9, 1000, 1'000'000},
    SizedKernel{Ceiling::tensor, "tensor", "Tensor-core products", "GFLOP", 1e9, 100'000, 10'000'000},
    SizedKernel{Ceiling::memory, "memory", "Memory reads", "MiB", 1 << 20, 65'536, 1 << 25},
    SizedKernel{Ceiling::upload, "upload", "Copies to the device", "MiB", 1 << 20, 4096, 1 << 20},
    SizedKernel{Ceiling::download, "download", "Copies from the device", "MiB", 1 << 20, 4096, 1 << 20},
    SizedKernel{Ceiling::launch, "launch", "Empty kernels", "launches", 1, 10'000, 1'000'000}};

inline constexpr Duration kLongestSizedRun = std::chrono::seconds{10};

Result<SizedKernel> sized_kernel_named(std::string_view name);
Status check_size(const SizedKernel& kernel, std::int64_t size);

struct SizedRun {
  double units = 0;  // the size, rounded up to whole rounds
  Duration time{};
  bool is_cut_short = false;
};

// In pieces that each take some 20 ms, so that it can stop at the limit of time, and a screen's watchdog stays quiet.
Result<SizedRun> run_sized(const Workload& workload, double units);
// Gives a line for people.
Result<std::string> run_sized(const FoundDevice& device, const SizedKernel& kernel, std::int64_t size);

}  // namespace warpglass::probe
