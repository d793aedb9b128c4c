#include <fmt/core.h>

#include "base/api_calls.hpp"
#include "base/copy_kind.hpp"
#include "base/numbers.hpp"
#include "formats/nsys/readers.hpp"

namespace warpglass::formats {
namespace {

// These are indexed by Nsight Systems' enums. An array lives on the device.
using enum CopyDirection;
constexpr std::array kDirections{unknown,      host_to_device, device_to_host, host_to_device, device_to_host,
                                 on_device,    on_device,      on_device,      on_device,      on_host,
                                 peer_to_peer, host_to_device, device_to_host, peer_to_peer};
constexpr std::int64_t kFirstMigration = 11;
constexpr std::array kEnds{CopyEnd::pageable, CopyEnd::pinned, CopyEnd::device, CopyEnd::device,
                           CopyEnd::managed,  CopyEnd::device, CopyEnd::managed};
constexpr auto kSyncNames =
    std::to_array<std::string_view>({"Sync", "Event Sync", "Stream Wait Event", "Stream Sync", "Context Sync"});
constexpr std::int64_t kDeallocation = 1;

template <class Values>
auto value_of(const Values& values, const NsysRow& row, std::string_view column) {
  const bool is_listed = row.has(column) && row[column] >= 0 && row[column] < std::ssize(values);
  return is_listed ? values[row[column]] : typename Values::value_type{};
}

Span on_stream(NsysImport& nsys, const NsysRow& row, SpanKind kind, std::string_view name) {
  // A node's id has its graph's in the upper half.
  const std::int64_t graph = row.has("graphId") ? row["graphId"] : row["graphNodeId"] >> 32;
  return {.link = nsys.target.link(row["globalPid"], row["correlationId"]),
          .bytes = std::max<std::int64_t>(row["bytes"], 0),
          .track = nsys.target.stream(row),
          .name = nsys.trace.catalog().intern(name),
          .graph = static_cast<std::uint32_t>(graph),
          .kind = kind};
}

void add_kernel(NsysImport& nsys, const NsysRow& row) {
  Span span =
      on_stream(nsys, row, SpanKind::kernel, row.text(row.has("*demangledName") ? "*demangledName" : "*shortName"));
  if (row.has("gridX")) {
    LaunchShape shape{{row["gridX"], row["gridY"], row["gridZ"]},
                      {row["blockX"], row["blockY"], row["blockZ"]},
                      row["registersPerThread"],
                      row["staticSharedMemory"],
                      row["localMemoryPerThread"]};
    add_saturating(shape.shared_bytes, row["dynamicSharedMemory"]);
    span.shape = nsys.trace.intern(shape);
  }
  nsys.add_span(span, row);
}

void add_copy(NsysImport& nsys, const NsysRow& row) {
  const CopyKind kind{value_of(kDirections, row, "copyKind"), value_of(kEnds, row, "srcKind"),
                      value_of(kEnds, row, "dstKind"), row["copyKind"] >= kFirstMigration};
  nsys.add_span(on_stream(nsys, row, SpanKind::copy, copy_name(kind)), row);
}

// Unless told otherwise, Nsight Systems times a graph as a whole. Left out, it would read as idle time.
void add_graph(NsysImport& nsys, const NsysRow& row) {
  nsys.add_span(on_stream(nsys, row, SpanKind::kernel, fmt::format("CUDA graph {}", row["graphId"])), row);
  nsys.trace.catalog().report({ProblemKind::notice, 1, "CUDA graphs were timed whole, and each counts as one kernel",
                               "for their kernels, profile with `nsys profile --cuda-graph-trace=node`"});
}

void add_call(NsysImport& nsys, const NsysRow& row) {
  const std::string_view name = without_call_suffixes(row.text("*nameId"));
  // Queries answer through their status: "not ready" is no failure.
  const bool has_failed = row["returnValue"] != 0 && role_of_call(name) != CallRole::other;
  nsys.add_span({.link = nsys.target.link(row["globalTid"], row["correlationId"]),
                 .track = nsys.target.thread(row["globalTid"]),
                 .name = nsys.trace.catalog().intern(name),
                 .status = has_failed ? static_cast<std::int32_t>(row["returnValue"]) : 0,
                 .kind = SpanKind::call},
                row);
}

void add_allocation(NsysImport& nsys, const NsysRow& row) {
  const CopyEnd memory = value_of(kEnds, row, "memKind");
  const std::int64_t bytes = std::max<std::int64_t>(row["bytes"], 0);
  Allocation allocation{.start = time_at(row["start"]),
                        .address = static_cast<std::uint64_t>(row["address"]),
                        .bytes = row["memoryOperationType"] == kDeallocation ? -bytes : bytes,
                        .link = nsys.target.link(row["globalPid"], row["correlationId"]),
                        .process = nsys.target.process(row["globalPid"]),
                        .device = nsys.target.device(row)};
  if (memory == CopyEnd::pageable) allocation.kind = MemoryKind::host;
  if (memory == CopyEnd::pinned) allocation.kind = MemoryKind::pinned;
  if (memory == CopyEnd::managed) allocation.kind = MemoryKind::managed;
  nsys.trace.add_allocation(allocation);
}

void add_set(NsysImport& nsys, const NsysRow& row) {
  nsys.add_span(on_stream(nsys, row, SpanKind::set, kSetName), row);
}

void add_sync(NsysImport& nsys, const NsysRow& row) {
  nsys.add_span(on_stream(nsys, row, SpanKind::sync, value_of(kSyncNames, row, "syncType")), row);
}

}  // namespace

void read_cuda(NsysImport& nsys) {
  const auto read = [&](std::string_view table, std::vector<std::string_view> columns, auto add) {
    columns.insert(columns.begin(), {"start", "end", "globalPid", "deviceId", "streamId", "correlationId", "bytes",
                                     "graphId", "graphNodeId"});
    nsys.tables.for_each(table, columns, [&](const NsysRow& row) { add(nsys, row); });
  };
  read("CUPTI_ACTIVITY_KIND_KERNEL",
       {"*demangledName", "*shortName", "gridX", "gridY", "gridZ", "blockX", "blockY", "blockZ", "registersPerThread",
        "staticSharedMemory", "dynamicSharedMemory", "localMemoryPerThread"},
       add_kernel);
  read("CUPTI_ACTIVITY_KIND_MEMCPY", {"copyKind", "srcKind", "dstKind"}, add_copy);
  read("CUPTI_ACTIVITY_KIND_MEMSET", {}, add_set);
  read("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", {}, add_graph);
  read("CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", {"syncType"}, add_sync);
  read("CUPTI_ACTIVITY_KIND_RUNTIME", {"globalTid", "*nameId", "returnValue"}, add_call);
  read("CUDA_GPU_MEMORY_USAGE_EVENTS", {"address", "memKind", "memoryOperationType"}, add_allocation);
}

}  // namespace warpglass::formats
