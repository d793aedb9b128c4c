#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace warpglass::formats {

// In the order in which they are read. A summary has no timeline, and is passed over.
enum class RocprofTable : std::uint8_t { agents, calls, dispatches, copies, memory, summary };

struct RocprofHeader {
  RocprofTable table{};
  std::size_t offset = 0;  // past any title
  char separator = ',';
};

// From the start of a file. Empty unless it is one of rocprofv3's tables.
std::optional<RocprofHeader> rocprof_header(std::string_view start);

// What the files of one process have in common: "out/238_" for out/238_kernel_trace.csv.
std::string rocprof_run_of(std::string_view path);

}  // namespace warpglass::formats
