#pragma once

// What each kind of device supplies to be measured.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "probe/ceiling_table.hpp"

namespace warpglass::probe {

// Work that can be repeated for any number of rounds. It holds what it has allocated.
struct Workload {
  using Run = std::function<Result<Duration>(std::int64_t rounds)>;

  std::string method;
  double units_per_round = 0;  // bytes, operations or launches
  std::int64_t most_rounds = 1 << 20;
  Run run;
};

// Where there are several, the fastest counts.
using Workloads = Result<std::vector<Workload>>;

// An open device. It must outlive its workloads.
class Bench {
 public:
  virtual ~Bench() = default;

  // The error says why the device has no such ceiling, or why it cannot be measured.
  virtual Workloads prepare(Ceiling ceiling) = 0;
};

struct FoundDevice {
  std::string id;  // "cuda:0", "opencl:0", "cpu"
  std::string name;
  std::string uuid;  // as in recordings
  std::int64_t compute_units = 0;
  std::function<Result<std::unique_ptr<Bench>>()> open;
};

using FoundDevices = Result<std::vector<FoundDevice>>;

FoundDevices find_cuda_devices();
FoundDevices find_opencl_devices();
FoundDevice find_cpu();

// Every kernel adds up ones, so that its result counts the work that it did. A compiler that dropped some of the work,
// or a device that computes wrongly, gives an error here and not a false ceiling.
Status check_count(double counted, double expected);

// The size of a buffer that no cache can hold, within a share of the memory that is free.
Result<std::size_t> uncached_bytes(std::size_t free_bytes, std::size_t cache_bytes, std::size_t wanted_bytes);

inline constexpr std::size_t kTransferBytes = 64 << 20;

// What CUDA and OpenCL measure alike. A round is a pass over the bytes, a transfer, or a launch.
inline Workloads memory_workloads(std::size_t bytes, const Workload::Run& read, const Workload::Run& copy_half) {
  const auto units = static_cast<double>(bytes);
  return std::vector<Workload>{
      {.method = "a kernel that reads", .units_per_round = units, .run = read},
      {.method = "a copy, reads and writes together", .units_per_round = units, .run = copy_half}};
}
inline Workloads transfer_workloads(const Workload::Run& run) {
  return std::vector<Workload>{{.method = "pinned memory", .units_per_round = kTransferBytes, .run = run}};
}
inline Workloads launch_workloads(const Workload::Run& run) {
  return std::vector<Workload>{{.method = "empty kernels, back to back", .units_per_round = 1, .run = run}};
}

}  // namespace warpglass::probe
