#include "tracer/cuda/activity_decoder.hpp"

#include "base/api_calls.hpp"
#include "base/numbers.hpp"
#include "base/uuid.hpp"

namespace warpglass::tracer {
namespace {

// CUDA 13.2 has 846 driver callbacks.
constexpr std::uint32_t kCallbackLimit = 2048;

template <class Record>
Record read_as(const cupti::Kind& record) {
  Record copy;
  std::memcpy(&copy, &record, sizeof copy);
  return copy;
}

std::string_view text_of(const char* text) { return text ? text : ""; }

CopyDirection direction_of(std::uint8_t direction) {
  // CUPTI tells arrays from other device memory; we do not.
  using enum CopyDirection;
  constexpr std::array kDirections{unknown,   host_to_device, device_to_host, host_to_device, device_to_host, on_device,
                                   on_device, on_device,      on_device,      on_host,        peer_to_peer};
  return direction < kDirections.size() ? kDirections[direction] : unknown;
}

CopyEnd end_of(cupti::MemoryKind kind) {
  using enum CopyEnd;
  constexpr std::array kEnds{unknown, pageable, pinned, device, device, managed, device, managed};
  return static_cast<std::size_t>(kind) < kEnds.size() ? kEnds[static_cast<std::size_t>(kind)] : unknown;
}

void send_device(const cupti::Device& device, wire::Producer::Batch& batch) {
  if (device.is_visible == 0) return;
  const DeviceLimits limits{
      .memory_bytes = static_cast<std::int64_t>(device.memory_bytes),
      .memory_bytes_per_second = static_cast<std::int64_t>(device.memory_kilobytes_per_second * 1000),
      .sm_count = device.sm_count,
      .compute_major = device.compute_major,
      .compute_minor = device.compute_minor,
      .warp_size = device.warp_size,
      .threads_per_sm = static_cast<std::int64_t>(std::uint64_t{device.warps_per_sm} * device.warp_size),
      .blocks_per_sm = device.blocks_per_sm,
      .registers_per_sm = device.registers_per_sm,
      .shared_bytes_per_sm = device.shared_bytes_per_sm};
  const std::string card = "GPU-" + format_uuid(device.uuid);
  const std::string_view name = text_of(device.name);
  batch.standing(wire::Device{limits, device.ordinal},
                 device.is_mig != 0 ? wire::join_texts({"MIG-" + format_uuid(device.mig_uuid), card, name})
                                    : wire::join_texts({card, "", name}));
}

// These come only when the user has pointed NVTX_INJECTION64_PATH at CUPTI.
void send_marker(const cupti::Marker& marker, wire::Producer::Batch& batch) {
  const auto time = static_cast<std::int64_t>(marker.time);
  if ((marker.flags & cupti::Marker::kStart) != 0) {
    batch.event(wire::RangeBegin{time, marker.id, marker.thread}, text_of(marker.name));
  } else if ((marker.flags & cupti::Marker::kEnd) != 0) {
    batch.essential(wire::RangeEnd{time, marker.id});
  } else if ((marker.flags & cupti::Marker::kInstant) != 0) {
    batch.event(wire::Mark{time, marker.thread}, text_of(marker.name));
  }
}

void send_migration(const cupti::Migration& migration, wire::Producer::Batch& batch) {
  using enum cupti::MigrationKind;
  if (migration.direction != to_device && migration.direction != to_host && migration.direction != between_devices)
    return;
  const CopyDirection direction = migration.direction == to_device ? CopyDirection::host_to_device
                                  : migration.direction == to_host ? CopyDirection::device_to_host
                                                                   : CopyDirection::peer_to_peer;
  const wire::Work work{.start = static_cast<std::int64_t>(migration.start),
                        .end = static_cast<std::int64_t>(migration.end),
                        .device = migration.direction == to_host ? migration.from : migration.to,
                        .stream = wire::kMigrationStream};
  batch.event(wire::Transfer{work, migration.bytes, {.direction = direction, .is_migration = true}});
}

}  // namespace

TracedCalls::TracedCalls(const cupti::Api& api, cupti::Domain domain) : names_(kCallbackLimit) {
  for (std::uint32_t callback = 1; callback < kCallbackLimit; ++callback) {
    const char* name = nullptr;
    if (api.callback_name(domain, callback, &name) != cupti::Code::success) continue;
    if (role_of_call(text_of(name)) != CallRole::other) names_[callback] = without_call_suffixes(name);
  }
}

std::vector<std::uint32_t> TracedCalls::callbacks() const {
  std::vector<std::uint32_t> traced;
  for (std::uint32_t callback = 0; callback < names_.size(); ++callback) {
    if (!names_[callback].empty()) traced.push_back(callback);
  }
  return traced;
}

std::uint64_t CorrelationUnwrapper::unwrap(std::uint32_t correlation) {
  if (correlation == 0) return 0;
  const std::int64_t step = static_cast<std::int32_t>(correlation - static_cast<std::uint32_t>(newest_));
  const bool is_before_first = step < 0 && newest_ < static_cast<std::uint64_t>(-step);
  const std::uint64_t link = is_before_first ? correlation : newest_ + step;
  newest_ = std::max(newest_, link);
  return link;
}

template <class Record>
wire::Work ActivityDecoder::work_of(const Record& record) {
  wire::Work work{0, 0, links_.unwrap(record.correlation), record.device, record.stream, record.graph};
  // A forced flush can return work that has started and not ended.
  if (record.start == 0 || record.end == 0) return work;
  work.start = static_cast<std::int64_t>(record.start);
  work.end = static_cast<std::int64_t>(record.end);
  return work;
}

template <class Record>
wire::Transfer ActivityDecoder::copy_of(const Record& record) {
  return {work_of(record), record.bytes, {direction_of(record.direction), end_of(record.from), end_of(record.to)}};
}

void ActivityDecoder::send(const cupti::Kernel& kernel, wire::Producer::Batch& batch) {
  const wire::Shape shape{kernel.grid, kernel.block, kernel.registers,
                          kernel.static_shared_bytes + kernel.dynamic_shared_bytes, kernel.local_bytes_per_thread};
  batch.event(wire::Kernel{work_of(kernel), shape}, text_of(kernel.name));
}

void ActivityDecoder::send(const cupti::Call& call, wire::Producer::Batch& batch) {
  const std::string_view name = (call.kind == cupti::Kind::runtime_call ? runtime_ : driver_).name(call.callback);
  if (name.empty()) return;
  batch.event(wire::Call{static_cast<std::int64_t>(call.start), static_cast<std::int64_t>(call.end),
                         links_.unwrap(call.correlation), call.thread, call.status},
              name);
}

void ActivityDecoder::send(const cupti::Memory& memory, wire::Producer::Batch& batch) {
  const CopyEnd end = end_of(static_cast<cupti::MemoryKind>(memory.memory_kind));
  const wire::Space space = end == CopyEnd::pinned     ? wire::Space::pinned
                            : end == CopyEnd::managed  ? wire::Space::managed
                            : end == CopyEnd::pageable ? wire::Space::host
                                                       : wire::Space::device;
  if (static_cast<cupti::MemoryKind>(memory.memory_kind) == cupti::MemoryKind::managed) has_seen_managed_memory_ = true;
  const auto bytes = static_cast<std::int64_t>(memory.bytes);
  batch.event(wire::Memory{static_cast<std::int64_t>(memory.time), memory.address,
                           memory.operation == cupti::Memory::kRelease ? wrapping_difference(0, bytes) : bytes,
                           links_.unwrap(memory.correlation), memory.device, space});
}

void ActivityDecoder::decode(const cupti::Kind& record, wire::Producer::Batch& batch) {
  switch (record) {
    case cupti::Kind::concurrent_kernel:
      return send(read_as<cupti::Kernel>(record), batch);
    case cupti::Kind::runtime_call:
    case cupti::Kind::driver_call:
      return send(read_as<cupti::Call>(record), batch);
    case cupti::Kind::memcpy:
      batch.event(copy_of(read_as<cupti::Memcpy>(record)));
      return;
    case cupti::Kind::peer_memcpy:
      batch.event(copy_of(read_as<cupti::PeerMemcpy>(record)));
      return;
    case cupti::Kind::memset: {
      const auto set = read_as<cupti::Memset>(record);
      batch.event(wire::Transfer{.work = work_of(set), .bytes = set.bytes, .is_set = 1});
      return;
    }
    case cupti::Kind::memory:
      return send(read_as<cupti::Memory>(record), batch);
    case cupti::Kind::migration:
      return send_migration(read_as<cupti::Migration>(record), batch);
    case cupti::Kind::marker:
      return send_marker(read_as<cupti::Marker>(record), batch);
    case cupti::Kind::device:
      return send_device(read_as<cupti::Device>(record), batch);
    case cupti::Kind::context:
      return batch.standing(wire::DeviceInUse{read_as<cupti::Context>(record).device});
  }
}

}  // namespace warpglass::tracer
