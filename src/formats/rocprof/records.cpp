#include "formats/rocprof/records.hpp"

#include "base/copy_kind.hpp"

namespace warpglass::formats {
namespace {

constexpr std::size_t kMostLiveAllocations = 1 << 20;
constexpr std::int64_t kCopyEngine = -1;

CopyKind copy_kind_in(std::string_view operation) {
  using enum CopyEnd;
  if (operation.ends_with("HOST_TO_DEVICE")) return {CopyDirection::host_to_device, host, device};
  if (operation.ends_with("DEVICE_TO_HOST")) return {CopyDirection::device_to_host, device, host};
  if (operation.ends_with("DEVICE_TO_DEVICE")) return {CopyDirection::on_device, device, device};
  return operation.ends_with("HOST_TO_HOST") ? CopyKind{CopyDirection::on_host, host, host} : CopyKind{};
}

}  // namespace

DeviceLimits agent_limits(FunctionRef<std::int64_t(std::string_view)> property) {
  const auto count = [&](std::string_view name) { return std::max<std::int64_t>(property(name), 0); };
  // 90402 is gfx942.
  const std::int64_t version = count("gfx_target_version");
  return {.sm_count = count("cu_count"),
          .compute_major = version / 10000,
          .compute_minor = version / 100 % 100,
          .warp_size = count("wave_front_size"),
          .threads_per_sm = product_or_zero(count("max_waves_per_cu"), count("wave_front_size")),
          .shared_bytes_per_sm = product_or_zero(count("lds_size_in_kb"), 1024)};
}

void RocprofRecords::add_agent(const RocprofAgent& agent) {
  if (gpu_indices_.contains(agent.id) || !trace_.has_room(gpu_indices_.size(), kMostDevices, "devices")) return;
  const std::int64_t index = std::count_if(gpu_indices_.begin(), gpu_indices_.end(),
                                           [](const auto& known) { return known.second.has_value(); });
  gpu_indices_[agent.id] = agent.is_gpu ? std::optional{index} : std::nullopt;
  if (agent.is_gpu && index == std::ssize(gpus_)) {
    gpus_.push_back({.index = index, .name = repaired_utf8(agent.name), .limits = agent.limits});
  }
}

DeviceId RocprofRecords::device_of(std::int64_t agent) {
  const auto found = gpu_indices_.find(agent);
  return trace_.device(found == gpu_indices_.end() ? agent : found->second.value_or(0));
}

void RocprofRecords::add_dispatch(const RocprofRecord& record, NameId name, LaunchShape shape) {
  for (std::size_t axis = 0; axis < shape.grid.size(); ++axis) {
    const std::int64_t threads = shape.grid[axis];
    shape.grid[axis] = threads > 0 && shape.block[axis] > 0 ? (threads - 1) / shape.block[axis] + 1 : 0;
  }
  trace_.add_span({.link = link_in(record.process, record.correlation),
                   .track = trace_.track(record.process, device_of(record.agent), record.queue),
                   .name = name,
                   .shape = shape.grid[0] > 0 ? trace_.intern(shape) : ShapeId{},
                   .kind = SpanKind::kernel},
                  record.start, record.end);
}

void RocprofRecords::add_copy(RocprofRecord record, std::string_view operation, std::int64_t destination,
                              std::int64_t bytes) {
  CopyKind kind = copy_kind_in(operation);
  if (kind.direction == CopyDirection::on_device && record.agent != destination)
    kind.direction = CopyDirection::peer_to_peer;
  if (kind.direction == CopyDirection::host_to_device) record.agent = destination;
  const bool on_host = kind.direction == CopyDirection::on_host;
  const TrackId track =
      trace_.track(record.process, on_host ? DeviceId{} : device_of(record.agent), kCopyEngine, "copies");
  trace_.add_span({.link = link_in(record.process, record.correlation),
                   .bytes = std::max<std::int64_t>(bytes, 0),
                   .track = track,
                   .name = trace_.catalog().intern(copy_name(kind)),
                   .kind = on_host ? SpanKind::other : SpanKind::copy},
                  record.start, record.end);
}

void RocprofRecords::add_call(const RocprofRecord& record, std::string_view domain, std::string_view name) {
  Span span{.track = trace_.track(record.process, {}, record.thread), .name = trace_.catalog().intern(name)};
  if (domain.starts_with("MARKER")) {
    if (record.start == record.end) return trace_.add_event({record.start, span.track, span.name});
    span.kind = SpanKind::range;
  } else if (domain.starts_with("HIP_RUNTIME") || domain.starts_with("HIP_API")) {
    span.kind = SpanKind::call;
    span.link = link_in(record.process, record.correlation);
  }
  trace_.add_span(span, record.start, record.end);
}

// A free gives its address alone.
void RocprofRecords::add_memory(const RocprofRecord& record, std::string_view operation, std::uint64_t address,
                                std::int64_t bytes) {
  Allocation row{.address = address, .bytes = std::max<std::int64_t>(bytes, 0), .process = record.process};
  if (operation.ends_with("FREE")) {
    const auto allocation = allocated_.extract({record.process, address});
    if (!allocation) return;
    row = allocation.mapped();
    row.bytes = -row.bytes;
  } else {
    const auto agent = gpu_indices_.find(record.agent);
    const bool on_host = agent != gpu_indices_.end() && !agent->second;
    row.kind = on_host ? MemoryKind::pinned : MemoryKind::device;
    if (!on_host) row.device = device_of(record.agent);
    if (!trace_.has_room(allocated_.size(), kMostLiveAllocations, "allocations at once")) return;
    allocated_[{record.process, address}] = row;
  }
  row.start = record.start;
  row.link = link_in(record.process, record.correlation);
  trace_.add_allocation(row);
}

Status RocprofRecords::finish() {
  trace_.describe_devices(gpus_);
  return trace_.finish("rocprofv3");
}

}  // namespace warpglass::formats
