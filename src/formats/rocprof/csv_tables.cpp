#include "formats/rocprof/csv_tables.hpp"

#include <array>

#include "base/files.hpp"
#include "base/text.hpp"

namespace warpglass::formats {
namespace {

constexpr std::size_t kLookedAtBytes = 4096;

struct Signature {
  std::string_view column;
  std::string_view other_column;
  RocprofTable table;
};

// The first match wins. A table of counters has each dispatch once for every counter.
constexpr auto kSignatures = std::to_array<Signature>({
    {"agent_type", "node_id", RocprofTable::agents},
    {"counter_name", "dispatch_id", RocprofTable::summary},
    {"totaldurationns", "calls", RocprofTable::summary},
    {"alloc_flags", "start_timestamp", RocprofTable::summary},
    {"kernel_name", "_timestamp", RocprofTable::dispatches},
    {"direction", "_timestamp", RocprofTable::copies},
    {"allocation_size", "_timestamp", RocprofTable::memory},
    {"function", "_timestamp", RocprofTable::calls},
});

// What rocprofv3 puts after the prefix that names a process.
constexpr std::array kTableNames{"agent_info", "kernel_", "memory_copy", "memory_allocation",  "scratch_memory", "hip_",
                                 "hsa_",       "marker_", "rccl_",       "counter_collection", "domain_stats"};

}  // namespace

std::optional<RocprofHeader> rocprof_header(std::string_view start) {
  const std::string text = lowercased(start.substr(0, kLookedAtBytes));
  for (std::size_t offset = 0; offset < text.size();) {
    const std::size_t end = std::min(text.find_first_of("\r\n", offset), text.size());
    const std::string_view line = std::string_view{text}.substr(offset, end - offset);
    const std::size_t separator = line.find_first_of(",;\t|");
    for (const Signature& signature : kSignatures) {
      if (separator != std::string_view::npos && contains(line, signature.column) &&
          contains(line, signature.other_column)) {
        return RocprofHeader{signature.table, offset, line[separator]};
      }
    }
    offset = end + 1;
  }
  return std::nullopt;
}

std::string rocprof_run_of(std::string_view path) {
  const std::string_view name = file_name_of(path);
  std::size_t prefix = 0;
  for (const std::string_view table : kTableNames) {
    if (const std::size_t at = name.rfind(table); at != std::string_view::npos) prefix = std::max(prefix, at);
  }
  return real_path(directory_of(path)) + "/" + std::string(name.substr(0, prefix));
}

}  // namespace warpglass::formats
