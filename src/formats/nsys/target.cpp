#include "formats/nsys/target.hpp"

namespace warpglass::formats {
namespace {

// A global id packs a machine, a virtual machine, a pid and a tid.
constexpr int kIdBits = 24;
constexpr std::int64_t kIdMask = (std::int64_t{1} << kIdBits) - 1;

std::int64_t pid_of(std::int64_t global_id) { return global_id >> kIdBits & kIdMask; }

}  // namespace

NsysTarget::NsysTarget(NsysTables& tables, TraceBuilder& trace) : tables_(tables), trace_(trace) {
  // Under CUDA_VISIBLE_DEVICES every rank may call its own GPU device 0.
  tables.for_each("TARGET_INFO_CUDA_DEVICE", {"pid", "cudaId", "gpuId"}, [&](const NsysRow& row) {
    if (row.has("gpuId")) gpus_[{row["pid"], row["cudaId"]}] = row["gpuId"];
  });
}

ProcessId NsysTarget::process(std::int64_t global_id) {
  const std::int64_t pid = pid_of(global_id);
  if (const auto found = processes_.find(pid); found != processes_.end()) return found->second;
  const ProcessId id = trace_.process(pid);
  return is_set(id) ? processes_[pid] = id : id;
}

TrackId NsysTarget::thread(std::int64_t global_tid) {
  if (const auto found = threads_.find(global_tid); found != threads_.end()) return found->second;
  const TrackId id = trace_.track(process(global_tid), {}, global_tid & kIdMask);
  return is_set(id) ? threads_[global_tid] = id : id;
}

DeviceId NsysTarget::device(const NsysRow& row) {
  const auto gpu = gpus_.find({pid_of(row["globalPid"]), row["deviceId"]});
  return trace_.device(gpu == gpus_.end() ? row["deviceId"] : gpu->second);
}

TrackId NsysTarget::stream(const NsysRow& row) {
  // "No stream" is -1, stored unsigned.
  return trace_.track(process(row["globalPid"]), device(row), static_cast<std::int32_t>(row["streamId"]));
}

void NsysTarget::name_thread(std::int64_t global_tid, std::string_view name) {
  const auto found = threads_.find(global_tid);
  if (found != threads_.end()) trace_.catalog().tracks.edit(found->second).name = repaired_utf8(name);
}

void NsysTarget::describe_devices() {
  std::vector<Device> devices;
  tables_.for_each("TARGET_INFO_GPU",
                   {"id", "name", "uuid", "totalMemory", "memoryBandwidth", "smCount", "computeMajor", "computeMinor",
                    "threadsPerWarp", "maxWarpsPerSm", "maxBlocksPerSm", "maxRegistersPerSm", "maxShmemPerSm"},
                   [&](const NsysRow& row) {
                     const auto limit = [&](std::string_view column) { return std::max<std::int64_t>(row[column], 0); };
                     if (devices.size() >= kMostDevices) return;
                     devices.push_back({
                         .index = row["id"],
                         .uuid = repaired_utf8(row.text("uuid")),
                         .name = repaired_utf8(row.text("name")),
                         .limits = {.memory_bytes = limit("totalMemory"),
                                    .memory_bytes_per_second = limit("memoryBandwidth"),
                                    .sm_count = limit("smCount"),
                                    .compute_major = limit("computeMajor"),
                                    .compute_minor = limit("computeMinor"),
                                    .warp_size = limit("threadsPerWarp"),
                                    .threads_per_sm = product_or_zero(limit("maxWarpsPerSm"), limit("threadsPerWarp")),
                                    .blocks_per_sm = limit("maxBlocksPerSm"),
                                    .registers_per_sm = limit("maxRegistersPerSm"),
                                    .shared_bytes_per_sm = limit("maxShmemPerSm")},
                     });
                   });
  trace_.describe_devices(devices);
}

void NsysTarget::describe() {
  Catalog& catalog = trace_.catalog();
  describe_devices();
  tables_.for_each("PROCESSES", {"globalPid", "name"}, [&](const NsysRow& row) {
    const auto found = processes_.find(pid_of(row["globalPid"]));
    if (found != processes_.end()) catalog.processes.edit(found->second).command = repaired_utf8(row.text("name"));
  });
  tables_.for_each("ThreadNames", {"globalTid", "*nameId"},
                   [&](const NsysRow& row) { name_thread(row["globalTid"], row.text("*nameId")); });
  tables_.for_each("TARGET_INFO_SYSTEM_ENV", {"name", "value"}, [&](const NsysRow& row) {
    if (row.text("name") == "Hostname") catalog.hosts.edit(trace_.host()).name = repaired_utf8(row.text("value"));
  });
  tables_.for_each("TARGET_INFO_SESSION_START_TIME", {"utcEpochNs"}, [&](const NsysRow& row) {
    if (row.has("utcEpochNs")) trace_.set_wall_time(Time{}, row["utcEpochNs"]);
  });
}

}  // namespace warpglass::formats
