#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace warpglass {

// From /proc/PID/stat, in clock ticks.
struct ProcessTimes {
  std::int64_t start_ticks = 0;
  std::int64_t cpu_ticks = 0;  // with those of the children that it has waited for
};

// Each is empty when the process is gone.
std::optional<ProcessTimes> process_times(std::int64_t pid);
std::vector<std::string> process_arguments(std::int64_t pid);
std::string thread_name(std::int64_t pid, std::int64_t tid);

}  // namespace warpglass
