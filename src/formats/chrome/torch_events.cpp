#include "formats/chrome/torch_events.hpp"

#include "base/decimal.hpp"
#include "formats/stack_text.hpp"

namespace warpglass::formats {
namespace {

constexpr std::size_t kMostRememberedStackBytes = 32 << 20;
constexpr std::size_t kMostBegunSpans = 1 << 20;
constexpr std::size_t kLongestLabel = 256;
constexpr std::int64_t kHostDeviceType = 0;

// An argument says it best; the event's own id is for drawing.
std::int64_t number_from(const JsonValue& argument, const JsonValue& id) {
  const auto number = argument.integer();
  return number ? *number : last_number_in(id.text);
}

std::string_view label_in(const JsonValue& id) { return id.integer() ? "" : id.text.substr(0, kLongestLabel); }

std::int64_t bytes_in(const JsonValue& args) {
  const JsonValue& bytes = args["bytes"];
  return std::max<std::int64_t>((bytes ? bytes : args["size"]).integer().value_or(0), 0);
}

// Before ROCm 6, PyTorch filed copies and fills under kernels.
SpanKind kind_of_kernel(std::string_view name) {
  for (const std::string_view copy : {"CopyHostTo", "CopyDeviceTo", "Memcpy "}) {
    if (name.starts_with(copy)) return SpanKind::copy;
  }
  return name == "FillBuffer" ? SpanKind::set : SpanKind::kernel;
}

}  // namespace

bool TorchEvents::add(const ChromeEvent& event) {
  if (event.phase == 'M') note_name(event);
  if (!contains("XBEiIC", {&event.phase, 1})) return true;
  const auto time = event.time();
  if (!time) return false;

  if (event.phase == 'X') {
    const auto duration = event.dur->microseconds();
    if (!duration) return false;
    event.category == "Trace" ? trace_.add_window(*time, *duration) : add_span(span_of(event), *time, *duration);
  } else if (event.phase == 'B') {
    begin_span(event, *time);
  } else if (event.phase == 'E') {
    return end_span(event, *time);
  } else if (event.phase == 'C') {
    add_sample(event, *time);
  } else if (event.name == "[memory]") {
    return add_allocation(event, *time);
  } else if (event.pid->text != "Traces" && event.name != "Record Window End") {
    trace_.add_event({.start = *time, .track = thread_of(event), .name = trace_.catalog().intern(event.name)});
  }
  return true;
}

ProcessId TorchEvents::process_of(const ChromeEvent& event) {
  const auto pid = event.pid->integer();
  if (!pid) return trace_.process(0, label_in(*event.pid));
  // PyTorch has no pid for its own overhead, nor for Python threads that were asleep throughout.
  if (*pid <= 0 && (event.category == "overhead" || event.category == "python_function")) return {};
  return trace_.process(*pid);
}

TrackId TorchEvents::thread_of(const ChromeEvent& event) {
  const ProcessId process = process_of(event);
  if (event.category == "overhead") return trace_.track(process, {}, -1, "profiler overhead");
  if (const auto tid = event.tid->integer()) return trace_.track(process, {}, *tid);
  return trace_.track(process, {}, last_number_in(event.tid->text), label_in(*event.tid));
}

TrackId TorchEvents::stream_of(const ChromeEvent& event) {
  const JsonValue& args = *event.args;
  const std::int64_t index = number_from(args["device"], *event.pid);
  // ROCm numbers a GPU's work by its node in the machine, CPUs included, and its memory as HIP does.
  const bool is_rocm = calls_hip_ || args["kind"];
  if (!std::exchange(has_stream_, true) && is_rocm) trace_.renumber_only_device(index);
  return trace_.track({}, trace_.device(index), number_from(args["stream"], *event.tid));
}

StackId TorchEvents::stack_of(std::string_view frames) {
  if (frames.empty()) return {};
  if (const auto found = stacks_.find(frames); found != stacks_.end()) return found->second;
  stack_bytes_ += frames.size() + sizeof(std::string);
  if (stack_bytes_ > kMostRememberedStackBytes) {
    stacks_.clear();
    stack_bytes_ = 0;
  }
  return stacks_[std::string(frames)] = intern_stack(trace_.catalog(), frames);
}

Span TorchEvents::span_of(const ChromeEvent& event) {
  Catalog& catalog = trace_.catalog();
  const JsonValue& args = *event.args;
  const Category category = category_named(event.category);
  Span span{.track = category.on_device ? stream_of(event) : thread_of(event),
            .name = catalog.intern(event.name),
            .kind = category.kind == SpanKind::kernel ? kind_of_kernel(event.name) : category.kind};
  // The autograd profiler, which came before Kineto, has no categories.
  if (event.pid->text == "CPU functions") span.kind = SpanKind::op;

  if (span.kind == SpanKind::op || span.kind == SpanKind::range) {
    span.inputs = intern_inputs(catalog, args);
    span.stack = stack_of(args["Call stack"].text);
  } else if (span.kind != SpanKind::frame) {
    span.link = Link{args["correlation"].integer().value_or(0)};
  }
  if (is_device_work(span.kind)) span.graph = static_cast<std::uint32_t>(args["graph id"].integer().value_or(0));
  if (span.kind == SpanKind::kernel) span.shape = intern_shape(catalog, args);
  if (span.kind == SpanKind::copy || span.kind == SpanKind::set) span.bytes = bytes_in(args);
  if (span.kind == SpanKind::call && event.name.starts_with("hip")) {
    calls_hip_ = true;
    const bool moves_bytes = event.name.starts_with("hipMemcpy") || event.name.starts_with("hipMemset");
    if (moves_bytes && is_set(span.link)) copy_sizes_.add_call(span.link, bytes_in(args));
  }
  return span;
}

void TorchEvents::add_span(Span span, Time start, Duration duration) {
  const bool lacks_size = (span.kind == SpanKind::copy || span.kind == SpanKind::set) && span.bytes == 0;
  if (!lacks_size || !is_set(span.link)) return trace_.add_span(span, start, duration);
  span.start = start;
  span.duration = duration;
  copy_sizes_.add_unsized(span);
}

void TorchEvents::begin_span(const ChromeEvent& event, Time start) {
  if (!trace_.has_room(begun_count_, kMostBegunSpans, "unfinished spans")) return;
  Span& span = begun_[{std::string(event.pid->text), std::string(event.tid->text)}].emplace_back(span_of(event));
  span.start = start;
  ++begun_count_;
}

bool TorchEvents::end_span(const ChromeEvent& event, Time end) {
  const auto thread = begun_.find({std::string(event.pid->text), std::string(event.tid->text)});
  if (thread == begun_.end()) return false;
  const Span span = thread->second.back();
  thread->second.pop_back();
  if (thread->second.empty()) begun_.erase(thread);
  --begun_count_;
  if (trace_.is_in_range(span.start) && trace_.is_in_range(end)) add_span(span, span.start, end - span.start);
  return true;
}

bool TorchEvents::add_allocation(const ChromeEvent& event, Time time) {
  const JsonValue& args = *event.args;
  const auto bytes = args["Bytes"].integer();
  if (!bytes) return false;
  Allocation row{.start = time, .address = args["Addr"].address().value_or(0), .bytes = *bytes};
  row.process = process_of(event);
  if (args["Device Type"].integer().value_or(kHostDeviceType) == kHostDeviceType) {
    row.kind = MemoryKind::host;
  } else {
    row.kind = args["Total Reserved"] || !args["Addr"] ? MemoryKind::pooled : MemoryKind::device;
    row.device = trace_.device(std::max<std::int64_t>(args["Device Id"].integer().value_or(0), 0));
  }
  trace_.add_allocation(row);
  return true;
}

void TorchEvents::add_sample(const ChromeEvent& event, Time time) {
  Source source{.name = repaired_utf8(event.name.substr(0, kLongestLabel)), .method = "the trace's counter events"};
  if (event.name == "counters" || event.name == "sensors") {
    source.kind = event.name == "counters" ? SourceKind::counters : SourceKind::sensors;
    source.device = trace_.device(last_number_in(event.pid->text));
  } else {
    source.process = process_of(event);
  }
  samples_.begin(source, time, (*event.args)[kIntervalKey].microseconds().value_or(Duration{}));
  for (const JsonValue& member : *event.args) {
    const auto value = member.key == kIntervalKey ? std::nullopt : parse_double(member.text);
    if (value) samples_.add(member.key.substr(0, kLongestLabel), *value);
  }
  samples_.end();
}

void TorchEvents::note_name(const ChromeEvent& event) {
  const auto pid = event.pid->integer();
  if (!pid || process_names_.size() + thread_names_.size() >= kMostTracks) return;
  const std::string name = repaired_utf8(trimmed((*event.args)["name"].text).substr(0, kLongestLabel));
  if (event.name == "process_name") process_names_[*pid] = name;
  if (event.name == "thread_name") thread_names_[{*pid, last_number_in(event.tid->text)}] = name;
}

// Names come after the events in most files, and also name threads that did nothing.
void TorchEvents::apply_names() {
  Catalog& catalog = trace_.catalog();
  for (const TrackId id : trace_.tracks()) {
    const Track& track = catalog.tracks[id];
    if (is_set(track.device) || !is_set(track.process)) continue;
    const std::int64_t pid = catalog.processes[track.process].pid;
    if (const auto name = process_names_.extract(pid)) catalog.processes.edit(track.process).command = name.mapped();
    if (const auto name = thread_names_.extract({pid, track.number})) catalog.tracks.edit(id).name = name.mapped();
  }
}

void TorchEvents::finish() {
  copy_sizes_.finish();
  samples_.finish();
  apply_names();
  if (begun_count_ > 0) trace_.report_unreadable("spans never ended, and were left out", std::int64_t(begun_count_));
}

}  // namespace warpglass::formats
