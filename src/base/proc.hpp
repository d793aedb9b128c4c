#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpglass {

// The path of a process's file, such as "maps" or "task/7/comm".
std::string proc_path(std::int64_t pid, std::string_view file, const std::string& proc_folder = "/proc");

// Empty when the process is gone or not ours to read.
std::string read_proc(std::int64_t pid, std::string_view file, std::size_t most_bytes,
                      const std::string& proc_folder = "/proc");

// From /proc/PID/stat. Times are in clock ticks.
struct ProcessStat {
  std::int64_t parent = 0;
  std::int64_t start_ticks = 0;
  std::int64_t cpu_ticks = 0;  // with those of the children that it has waited for
  bool has_ended = false;      // and its parent has not yet waited for it
};
using ProcessStats = std::map<std::int64_t, ProcessStat>;

// Each is empty when the process is gone.
std::optional<ProcessStat> process_stat(std::int64_t pid, const std::string& proc_folder = "/proc");
std::vector<std::string> process_arguments(std::int64_t pid, const std::string& proc_folder = "/proc");
std::string thread_name(std::int64_t pid, std::int64_t tid);

std::vector<std::int64_t> all_pids(const std::string& proc_folder = "/proc");
// Adds to the family those of the others that descend from it.
void add_descendants(ProcessStats& family, const ProcessStats& others);
// The process and its descendants.
std::vector<std::int64_t> family_of(std::int64_t pid);

std::string host_name();

}  // namespace warpglass
