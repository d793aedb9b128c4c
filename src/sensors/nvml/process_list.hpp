#pragma once

#include "sensors/nvml/gpu.hpp"
#include "sensors/processes.hpp"

namespace warpglass::nvml {

// The processes that compute or draw on a GPU, with their memory alone.
Expected<std::vector<DeviceProcess>, Absent> list_processes(const Gpu& gpu);

// The same with their activity and names.
class ProcessWatch {
 public:
  ProcessWatch(Gpu gpu, const Sysroot& root) : gpu_(std::move(gpu)), namer_(root, "/dev/nvidia") {}

  // Counts the impossible samples that it meets.
  std::vector<DeviceProcess> read(std::int64_t& discarded);

 private:
  void read_activity(const std::vector<DeviceProcess>& processes, std::int64_t& discarded);

  Gpu gpu_;
  ProcessNamer namer_;
  std::map<std::int64_t, double> busy_pct_;
  std::optional<Time> activity_read_at_;
};

}  // namespace warpglass::nvml
