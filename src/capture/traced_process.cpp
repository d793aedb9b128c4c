#include "capture/traced_process.hpp"

#include <algorithm>

#include "base/demangle.hpp"
#include "base/text.hpp"
#include "model/held_range.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kMostOpenRanges = 1 << 20;
constexpr std::size_t kMostDevices = 1024;

std::string part_of(std::string_view text, std::size_t index) {
  const auto parts = split(text, '\0');
  return index < parts.size() ? repaired_utf8(parts[index]) : "";
}

// OpenCL devices count from 0 too, and move up if that index is taken.
std::int64_t wanted_index(std::uint32_t number) { return number % wire::kFirstOpenClDevice; }

bool is_known(const CopyKind& kind) {
  const auto is_migration = *reinterpret_cast<const unsigned char*>(&kind.is_migration);  // it may be no bool
  return is_migration <= 1 && kind.direction <= CopyDirection::peer_to_peer &&
         std::max(kind.from, kind.to) <= CopyEnd::mapped;
}

}  // namespace

TracedProcess::TracedProcess(CaptureContext& context, ProcessId process, std::int64_t serial)
    : context_(context), catalog_(context.sink.catalog()), process_(process), serial_(serial) {}

template <class Record>
void TracedProcess::receive_as(const wire::RecordView& view) {
  const auto record = view.as<Record>();
  record ? take(record->first, record->second) : report_malformed();
}

void TracedProcess::receive(const wire::RecordView& view) {
  clock_ = view.header.clock;
  switch (view.header.type) {
    // clang-format off
    case wire::Type::name:          return receive_as<wire::Name>(view);
    case wire::Type::started:       return receive_as<wire::Started>(view);
    case wire::Type::switched:      return receive_as<wire::Switched>(view);
    case wire::Type::device:        return receive_as<wire::Device>(view);
    case wire::Type::device_in_use: return receive_as<wire::DeviceInUse>(view);
    case wire::Type::kernel:        return receive_as<wire::Kernel>(view);
    case wire::Type::transfer:      return receive_as<wire::Transfer>(view);
    case wire::Type::call:          return receive_as<wire::Call>(view);
    case wire::Type::memory:        return receive_as<wire::Memory>(view);
    case wire::Type::range_begin:   return receive_as<wire::RangeBegin>(view);
    case wire::Type::range_end:     return receive_as<wire::RangeEnd>(view);
    case wire::Type::mark:          return receive_as<wire::Mark>(view);
    case wire::Type::thread_name:   return receive_as<wire::ThreadName>(view);
    case wire::Type::trouble:       return receive_as<wire::Trouble>(view);
    case wire::Type::values:        return receive_as<wire::Values>(view);
    case wire::Type::model_part:    return receive_as<wire::ModelPart>(view);
    case wire::Type::notice:        return receive_as<wire::Notice>(view);
    case wire::Type::held:          return receive_as<wire::Held>(view);
    case wire::Type::released:      return receive_as<wire::Released>(view);
    case wire::Type::hold_refused:  return receive_as<wire::HoldRefused>(view);
    default:                        return report_malformed();
      // clang-format on
  }
}

void TracedProcess::report_malformed() {
  catalog_.report({ProblemKind::unreadable, 1, "records from a tracer were malformed"});
}

void TracedProcess::report_untraced(const Error& error) {
  catalog_.report({ProblemKind::untraced, 1, error.message, error.fix});
  source().why = error.message;
  coverage_->cut_off();
}

void TracedProcess::close(Time end) {
  end_hold(end);
  training_.extend(end);
  for (const auto& [range, span] : std::exchange(open_ranges_, {}))
    add_timed(context_.sink, span, span.start, std::max(span.start, end));
  if (coverage_) coverage_->extend(std::max(end, coverage_->seen_until()));
}

Source& TracedProcess::source() {
  if (!coverage_) {
    source_ = catalog_.sources.add({.kind = SourceKind::trace, .name = "trace", .process = process_});
    coverage_.emplace(catalog_, source_, now());
  }
  return catalog_.sources.edit(source_);
}

Time TracedProcess::time_of(std::int64_t stamp) {
  if (clock_ == wire::Clock::cycles) {
    if (!cycles_.reaches(stamp)) cycles_.observe(wire::read_cycle_pair());
    return cycles_.to_time(stamp);
  }
  stamp = std::clamp<std::int64_t>(stamp, 0, kMaxNanoseconds);
  return stamp != 0 && clock_ == wire::Clock::wall ? context_.wall_clock.to_time(wall_time_at(stamp)) : time_at(stamp);
}

Link TracedProcess::link_of(std::uint64_t link) const {
  const auto own = static_cast<std::int64_t>(link % (std::uint64_t{1} << wire::kLinkBits));
  return own == 0 ? Link{} : Link{serial_ << wire::kLinkBits | own};
}

TracedProcess::Name& TracedProcess::name_of(wire::NameKey key) {
  const std::size_t in_lanes = index_of(key) - std::size_t{wire::kFirstLaneName};
  if (in_lanes < lane_names_.size()) return lane_names_[in_lanes];
  return names_[index_of(key) < names_.size() ? index_of(key) : 0];
}

NameId TracedProcess::plain_name(wire::NameKey key) {
  Name& name = name_of(key);
  if (!is_set(name.plain)) name.plain = catalog_.intern(name.text);
  return name.plain;
}

ShapeId TracedProcess::shape_of(const wire::Shape& shape) {
  return catalog_.intern(LaunchShape{{shape.grid[0], shape.grid[1], shape.grid[2]},
                                     {shape.block[0], shape.block[1], shape.block[2]},
                                     shape.registers,
                                     shape.shared_bytes,
                                     shape.local_bytes});
}

// CUPTI may describe a device only after its first work, which then stands on a device with no name for a moment.
DeviceId TracedProcess::device_of(std::uint32_t number) {
  if (devices_.size() >= kMostDevices && !devices_.contains(number)) number = devices_.begin()->first;
  DeviceId& id = devices_[number].id;
  if (!is_set(id)) id = catalog_.device_with_uuid(context_.directory.host(), "", wanted_index(number));
  return id;
}

TrackId TracedProcess::stream_of(const wire::Work& work) {
  TrackId& id = streams_[{work.device, work.stream}];
  if (!is_set(id)) {
    id = catalog_.tracks.add(
        {process_, device_of(work.device), work.stream, work.stream == wire::kMigrationStream ? "migrations" : ""});
  }
  return id;
}

TrackId TracedProcess::thread_of(std::uint32_t tid) {
  TrackId& id = threads_[tid];
  if (!is_set(id)) {
    id = context_.directory.thread(process_, tid);
    context_.observer.on_calling_thread(process_, tid);
  }
  return id;
}

void TracedProcess::take(const wire::Name& record, std::string_view text) {
  const std::size_t key = index_of(record.key);
  if (key == 0 || key >= wire::kFirstLaneName + wire::kLanes * wire::kNamesInLane) return report_malformed();
  const bool is_of_lane = key >= wire::kFirstLaneName;
  std::vector<Name>& names = is_of_lane ? lane_names_ : names_;
  const std::size_t place = is_of_lane ? key - wire::kFirstLaneName : key;
  names.resize(std::max(names.size(), place + 1));
  names[place] = {std::string(text)};
}

void TracedProcess::take(const wire::Started&, std::string_view text) {
  std::string& method = source().method;
  const std::string started = part_of(text, 0);
  if (!contains(method, started)) method += (method.empty() ? "" : " and ") + started;
  if (cupti_path_.empty()) cupti_path_ = part_of(text, 1);
}

void TracedProcess::take(const wire::Switched& record, std::string_view) {
  is_tracing_ = record.mode == wire::Mode::tracing;
  if (!coverage_ || held_) return;
  const Time time = time_of(record.time);
  if (record.mode != wire::Mode::tracing) return coverage_->pause(time);
  record.is_in_mid_run != 0 ? coverage_->resume(time) : coverage_->start(time);
}

void TracedProcess::take(const wire::Device& record, std::string_view text) {
  if (devices_.size() >= kMostDevices) return report_malformed();
  const HostId host = context_.directory.host();
  const std::string uuid = part_of(text, 0);
  DeviceEntry& entry = devices_[record.device];
  const bool is_new = !is_set(catalog_.devices.find([&](const Device& known) { return known.uuid == uuid; }));
  if (is_new && is_set(entry.id)) catalog_.devices.edit(entry.id).uuid = uuid;
  entry.id = catalog_.device_with_uuid(host, uuid, wanted_index(record.device));
  for (const auto& [stream, track] : streams_) {
    if (stream.first == record.device) catalog_.tracks.edit(track).device = entry.id;
  }

  Device& device = catalog_.devices.edit(entry.id);
  if (device.name.empty()) device.name = part_of(text, 2);
  if (device.mig_parent_uuid.empty()) device.mig_parent_uuid = part_of(text, 1);
  // CUDA knows more of a card than OpenCL does.
  if (device.limits.warp_size == 0 || record.limits.warp_size != 0) device.limits = record.limits;
  if (entry.is_in_use) context_.observer.on_device_in_use(entry.id, cupti_path_);
}

void TracedProcess::take(const wire::DeviceInUse& record, std::string_view) {
  if (devices_.size() >= kMostDevices) return report_malformed();
  DeviceEntry& entry = devices_[record.device];
  entry.is_in_use = true;
  if (is_set(entry.id)) context_.observer.on_device_in_use(entry.id, cupti_path_);
}

void TracedProcess::add_work(Span span, const wire::Work& work) {
  span.link = link_of(work.link);
  span.track = stream_of(work);
  span.graph = work.graph;
  const Time start = time_of(work.start);
  const Time end = time_of(work.end);
  add_timed(context_.sink, span, start, end);
  if (coverage_) coverage_->see_work(start, end);
  ++context_.launches;
}

void TracedProcess::take(const wire::Kernel& record, std::string_view) {
  Name& name = name_of(record.name);
  if (!is_set(name.kernel)) name.kernel = catalog_.intern(demangled(name.text));
  add_work({.name = name.kernel, .shape = shape_of(record.shape), .kind = SpanKind::kernel}, record.work);
}

void TracedProcess::take(const wire::Transfer& record, std::string_view) {
  const auto bytes = static_cast<std::int64_t>(record.bytes);
  if (bytes < 0 || !is_known(record.copy)) return report_malformed();
  add_work({.bytes = bytes,
            .name = record.is_set != 0 ? catalog_.intern(kSetName) : catalog_.intern(copy_name(record.copy)),
            .kind = record.is_set != 0 ? SpanKind::set : SpanKind::copy},
           record.work);
}

void TracedProcess::take(const wire::Call& record, std::string_view) {
  add_timed(context_.sink,
            {.link = link_of(record.link),
             .track = thread_of(record.thread),
             .name = plain_name(record.name),
             .status = record.status,
             .kind = SpanKind::call},
            time_of(record.start), time_of(record.end));
}

void TracedProcess::take(const wire::Memory& record, std::string_view) {
  constexpr std::array kKinds{MemoryKind::device, MemoryKind::pinned, MemoryKind::managed, MemoryKind::host};
  if (index_of(record.space) >= kKinds.size()) return report_malformed();
  const MemoryKind kind = kKinds[index_of(record.space)];
  const bool is_on_device = kind == MemoryKind::device || kind == MemoryKind::managed;
  context_.sink.add(Allocation{.start = time_of(record.time),
                               .address = record.address,
                               .bytes = record.bytes,
                               .link = link_of(record.link),
                               .process = process_,
                               .device = is_on_device ? device_of(record.device) : DeviceId{},
                               .kind = kind});
}

void TracedProcess::take(const wire::RangeBegin& record, std::string_view) {
  const Span span{.start = time_of(record.time),
                  .track = thread_of(record.thread),
                  .name = plain_name(record.name),
                  .kind = SpanKind::range};
  if (const auto end = early_ends_.extract(record.range))
    return add_timed(context_.sink, span, span.start, end.mapped());
  if (open_ranges_.size() < kMostOpenRanges) {
    open_ranges_[record.range] = span;
  } else {
    catalog_.report({ProblemKind::dropped, 1, "ranges began while 1,048,576 others were open"});
  }
}

void TracedProcess::take(const wire::RangeEnd& record, std::string_view) {
  if (const auto open = open_ranges_.extract(record.range)) {
    return add_timed(context_.sink, open.mapped(), open.mapped().start, time_of(record.time));
  }
  // CUPTI's buffers and the lanes come in any order. An end may also belong to a range from before this recording.
  if (early_ends_.size() >= kMostOpenRanges) early_ends_.clear();
  early_ends_[record.range] = time_of(record.time);
}

void TracedProcess::take(const wire::Mark& record, std::string_view) {
  context_.sink.add(Event{time_of(record.time), thread_of(record.thread), plain_name(record.name)});
}

void TracedProcess::take(const wire::ThreadName& record, std::string_view text) {
  catalog_.tracks.edit(context_.directory.thread(process_, record.thread)).name = repaired_utf8(text);
}

void TracedProcess::take(const wire::Trouble&, std::string_view text) {
  report_untraced({part_of(text, 0), part_of(text, 1)});
}

void TracedProcess::take(const wire::Values& record, std::string_view text) {
  if (text.size() % sizeof(wire::NamedValue) != 0) return report_malformed();
  std::vector<SeriesValue> values;
  for (std::size_t at = 0; at < text.size(); at += sizeof(wire::NamedValue)) {
    wire::NamedValue named;
    std::memcpy(static_cast<void*>(&named), text.data() + at, sizeof named);
    Name& name = name_of(named.name);
    if (!is_set(name.series)) name.series = training_.series_named(name.text);
    if (is_set(name.series)) values.push_back({name.series, named.value});
  }
  if (!values.empty()) training_.add(time_of(record.time), thread_of(record.thread), values);
}

void TracedProcess::take(const wire::ModelPart& record, std::string_view text) { training_.describe(record, text); }

void TracedProcess::take(const wire::Notice&, std::string_view text) {
  catalog_.report({ProblemKind::notice, 1, repaired_utf8(text)});
}

// Time at a hold is left uncovered, or the verdict would blame the program for it.
void TracedProcess::take(const wire::Held& record, std::string_view text) {
  hold_.round = record.round;
  hold_.time = time_of(record.time);
  hold_.thread = thread_of(record.thread);
  hold_.before = repaired_utf8(text);
  if (held_) return;
  held_ = {.start = hold_.time, .track = hold_.thread, .name = catalog_.intern(kHeldRange), .kind = SpanKind::range};
  if (coverage_) coverage_->pause(hold_.time);
}

void TracedProcess::take(const wire::Released& record, std::string_view) {
  const Time time = time_of(record.time);
  if (held_ && coverage_ && is_tracing_.value_or(false)) coverage_->resume(time);
  end_hold(time);
  hold_ = {.releases_by_signal = hold_.releases_by_signal + record.is_by_signal};
}

void TracedProcess::take(const wire::HoldRefused&, std::string_view text) { hold_.refusal = repaired_utf8(text); }

void TracedProcess::end_hold(Time time) {
  if (const auto span = std::exchange(held_, std::nullopt))
    add_timed(context_.sink, *span, span->start, std::max(span->start, time));
}

std::string TracedProcess::cuda_symbol(const Span& kernel) const {
  const bool is_cuda = std::any_of(streams_.begin(), streams_.end(), [&](const auto& stream) {
    return stream.second == kernel.track && stream.first.first < wire::kFirstOpenClDevice;
  });
  const auto name =
      std::find_if(names_.begin(), names_.end(), [&](const Name& each) { return each.kernel == kernel.name; });
  return is_cuda && name != names_.end() ? name->text : "";
}

}  // namespace warpglass
