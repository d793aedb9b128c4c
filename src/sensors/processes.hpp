#pragma once

#include <future>
#include <map>
#include <set>

#include "sensors/sysroot.hpp"

namespace warpglass {

// Says who a GPU's processes are, reading /proc once for each.
class ProcessNamer {
 public:
  // `device_prefix` starts the path of what a true user of the GPU holds open. Inside a PID namespace, where the driver
  // may give the host's pids, only such a process is believed. Empty believes all.
  ProcessNamer(const Sysroot& root, std::string device_prefix);

  // Fills in all but the pid, the memory and the activity, and puts the most memory first. The `certain` pids
  // came from this very /proc.
  void describe(std::vector<DeviceProcess>& processes, const std::set<std::int64_t>& certain = {});

 private:
  DeviceProcess look_up(std::int64_t pid, std::int64_t start_ticks, bool is_certain);
  std::string user_of(std::string_view status);

  std::string proc_;
  std::string device_prefix_;
  std::map<std::int64_t, DeviceProcess> known_;
  std::shared_future<std::string> latest_name_;
};

// Sets the container, the pod and the Slurm job from the text of /proc/PID/cgroup.
void read_cgroup(std::string_view text, DeviceProcess& process);

struct OpenDescriptor {
  std::string number;
  std::string target;
};
// The process's descriptors whose targets start so.
std::vector<OpenDescriptor> descriptors_of(const std::string& process_folder, std::string_view target_prefix);

// From /proc/meminfo.
struct HostMemory {
  Answer total = Absent::unsupported;
  Answer available = Absent::unsupported;
  Answer used = Absent::unsupported;
};
HostMemory read_host_memory(const Sysroot& root);

}  // namespace warpglass
