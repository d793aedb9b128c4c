#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "analysis/kernels/distribution.hpp"
#include "analysis/kernels/kernel_kind.hpp"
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

// `batch` products of an m by k matrix and a k by n one.
struct MatrixProduct {
  std::int64_t batch = 0;
  std::int64_t m = 0;
  std::int64_t n = 0;
  std::int64_t k = 0;
  std::int64_t element_bytes = 0;
};

// Over the launches whose operator recorded its shapes.
struct KernelWork {
  Duration time{};
  double flops = 0;
  double least_bytes = 0;  // each operand read or written once
  MatrixProduct longest;
};

struct Peak {
  double value = 0;
  bool is_measured = false;  // or else rated
};

struct Peaks {
  std::optional<Peak> memory_bytes_per_second;
  std::optional<Peak> fp32_flops;
  std::optional<Peak> tensor_flops;  // dense, with 16-bit inputs
};

enum class Bound : std::uint8_t { compute, memory, latency };
constexpr auto enum_names(Bound) { return std::array{"compute", "memory", "latency"}; }

struct Roofline {
  std::optional<Bound> bound;
  std::optional<double> compute_share;  // of the ceiling of its busiest unit
  std::optional<double> memory_share;
  std::optional<double> flops_per_second;
  std::optional<double> bytes_per_second;
  bool from_shapes = false;  // the FLOPs; or else they are an upper bound from counters

  std::optional<double> flops_per_byte() const {
    if (!flops_per_second || bytes_per_second.value_or(0) <= 0) return std::nullopt;
    return *flops_per_second / *bytes_per_second;
  }
};

// The launches of one kernel that have one shape.
struct Launches {
  std::optional<LaunchShape> shape;  // empty when not recorded, and for those past the limit on shapes
  std::optional<Occupancy> occupancy;
  std::int64_t count = 0;
  Duration total{};
  Duration exposed{};  // the part of `total` that no earlier kernel also covers
  Duration alone{};    // the part that no other kernel covers
  TimeRange longest{Time{}, Time{}};
  double erratic_share = 0;  // of `total`; found only in the steady range, and only for kernels that matter

  Duration mean() const { return total / count; }
};

struct Kernel {
  std::string name;
  KernelTraits traits;
  DeviceId device{};  // where it spent the most time; the counters are from there
  DurationStatistics durations;
  std::vector<Launches> launches;  // most time first; never empty
  // Launches that ran over 100 ms past the start of a later kernel of their stream. Each counts up to that start.
  std::int64_t overruns = 0;
  Duration overrun_time{};  // what was cut from them
  KernelCounters counters;
  std::optional<KernelWork> work;
  std::optional<Roofline> roofline;
};

// Runs of elementwise kernels that follow one another on a stream.
struct ElementwiseChains {
  std::int64_t count = 0;
  std::int64_t kernels = 0;
  Duration time{};
  Duration saving{};  // if each were one kernel
  // The one with the most to gain.
  TimeRange best{Time{}, Time{}};
  std::int64_t best_kernels = 0;
  Duration best_time{};
  Duration best_saving{};
};

// What ran on one device within the steady range.
struct DeviceKernels {
  DeviceId id{};
  Device device;
  std::vector<Kernel> kernels;  // most time first
  ElementwiseChains chains;
  Duration busy{};              // covered by any kernel, copy or set
  std::string counters_absent;  // why no kernel has counters
};

struct KernelFacts {
  std::vector<Kernel> table;    // the whole file and all its devices, by full name, most time first
  std::vector<Device> devices;  // by id
  std::vector<Peaks> peaks;     // likewise
  std::vector<DeviceKernels> steady;
  bool repeats = false;  // whether the steady range is one of steps, not the whole run
  // How long, within the steady range, the host was in calls that wait for a device. Empty when no call was traced.
  std::optional<Duration> host_wait;

  // Null when no kernel ran on it in the steady range.
  const DeviceKernels* steady_on(DeviceId device) const {
    for (const DeviceKernels& kernels : steady) {
      if (kernels.id == device) return &kernels;
    }
    return nullptr;
  }
};

}  // namespace warpglass
