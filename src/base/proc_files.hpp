#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace warpglass {

// The path of a process's file, such as "maps" or "task/7/comm".
std::string proc_path(std::int64_t pid, std::string_view file, const std::string& proc_folder = "/proc");

// Empty when the process is gone or not ours to read.
std::string read_proc(std::int64_t pid, std::string_view file, std::size_t most_bytes,
                      const std::string& proc_folder = "/proc");

}  // namespace warpglass
