#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "analysis/kernels/distribution.hpp"
#include "analysis/kernels/occupancy.hpp"

namespace warpglass {

// What a kernel does while it runs, solved from the device's counter samples. The names are JSON keys.
enum class Rate : std::uint8_t {
  tensor_active,
  dram,
  occupancy,  // of the whole device's warp slots, so idle SMs lower it
  threads_per_warp,
  sm_active,
  issue_active,
  fp32_active,
  fp64_active,
  l1_hit,
  l2_hit,
  l2_throughput,
  dram_bytes,
  warp_instructions,
  l1_sectors,
  sm_clock,
  power,
};
constexpr auto enum_names(Rate) {
  return std::array{"tensor_active_pct",
                    "dram_pct",
                    "occupancy_pct",
                    "threads_per_warp",
                    "sm_active_pct",
                    "issue_active_pct",
                    "fp32_active_pct",
                    "fp64_active_pct",
                    "l1_hit_pct",
                    "l2_hit_pct",
                    "l2_throughput_pct",
                    "dram_bytes_per_second",
                    "warp_instructions_per_second",
                    "l1_sectors_per_second",
                    "sm_clock_hz",
                    "power_watts"};
}
inline constexpr std::size_t kRateCount = enum_names(Rate{}).size();

struct Estimate {
  double value = 0;
  double error = 0;  // one standard error
};

struct KernelCounters {
  std::array<std::optional<Estimate>, kRateCount> rates;
  std::string absent;                         // why there are none
  std::optional<std::int64_t> more_launches;  // under sampling, to know the main rates within 2 points

  std::optional<Estimate>& operator[](Rate rate) { return rates[static_cast<std::size_t>(rate)]; }
  const std::optional<Estimate>& operator[](Rate rate) const { return rates[static_cast<std::size_t>(rate)]; }
  std::optional<double> value(Rate rate) const {
    return (*this)[rate] ? std::optional{(*this)[rate]->value} : std::nullopt;
  }
};

// The launches of one kernel that have one shape.
struct Launches {
  std::optional<LaunchShape> shape;  // empty when not recorded, and for those past the limit on shapes
  std::optional<Occupancy> occupancy;
  std::int64_t count = 0;
  Duration total{};
  Duration exposed{};  // the part of `total` that no earlier kernel also covers
};

struct Kernel {
  std::string name;
  DeviceId device{};  // where it spent the most time
  DurationStatistics durations;
  std::vector<Launches> launches;  // most time first; never empty
  // Launches that ran over 100 ms past the start of a later kernel of their stream. Each counts up to that start.
  std::int64_t overruns = 0;
  Duration overrun_time{};  // what was cut from them
  KernelCounters counters;
};

// What ran on one device within the steady range.
struct DeviceKernels {
  DeviceId id{};
  Device device;
  std::vector<Kernel> kernels;  // most time first
  std::string counters_absent;  // why no kernel has counters
};

struct KernelFacts {
  std::vector<Kernel> table;  // the whole file and all its devices, by full name, most time first
  std::vector<DeviceKernels> steady;

  // Null when no kernel ran on it in the steady range.
  const DeviceKernels* steady_on(DeviceId device) const {
    for (const DeviceKernels& kernels : steady) {
      if (kernels.id == device) return &kernels;
    }
    return nullptr;
  }
};

}  // namespace warpglass
