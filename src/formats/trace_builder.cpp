#include "formats/trace_builder.hpp"

#include <fmt/core.h>

#include "base/decimal.hpp"
#include "base/demangle.hpp"
#include "base/numbers.hpp"
#include "base/units.hpp"
#include "model/columns.hpp"

namespace warpglass::formats {
namespace {

// A clock that reads later than September 2001 counts from 1970.
constexpr Time kEarliestUnixTime = time_at(1'000'000'000'000'000'000);
// Work that starts at exactly 0, so long before the rest, never got its timestamp.
constexpr Time kFarFromZero = Time{std::chrono::hours{24}};

}  // namespace

void widen(std::optional<TimeRange>& range, TimeRange part) {
  range = range ? TimeRange{std::min(range->start, part.start), std::max(range->end, part.end)} : part;
}

Link link_in(ProcessId process, std::int64_t correlation) {
  constexpr int kCorrelationBits = 40;
  const std::size_t position = std::max<std::size_t>(index_of(process), 1) - 1;
  return Link{correlation == 0 ? 0
                               : wrapping_sum(static_cast<std::int64_t>(position << kCorrelationBits), correlation)};
}

std::int64_t last_number_in(std::string_view text) {
  text = trimmed(text);
  if (const auto number = parse_integer(text)) return *number;
  return parse_integer(text.substr(text.find_last_not_of("0123456789") + 1)).value_or(0);
}

std::int64_t product_or_zero(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? 0 : product;
}

HostId TraceBuilder::host() {
  if (!is_set(host_)) host_ = catalog_.hosts.add({});
  return host_;
}

ProcessId TraceBuilder::process(std::int64_t pid, std::string_view label) {
  std::pair key{pid, std::string(label)};
  if (const auto found = processes_.find(key); found != processes_.end()) return found->second;
  if (!has_room(processes_.size(), kMostTracks, "processes")) return {};
  return processes_[key] = catalog_.processes.add({.host = host(), .pid = pid, .command = repaired_utf8(label)});
}

DeviceId TraceBuilder::device(std::int64_t index) {
  if (const auto found = devices_.find(index); found != devices_.end()) return found->second;
  if (!has_room(devices_.size(), kMostDevices, "devices")) return {};
  return devices_[index] = catalog_.devices.add({.host = host(), .index = index});
}

void TraceBuilder::renumber_only_device(std::int64_t index) {
  if (devices_.size() != 1) return;
  const DeviceId only = devices_.begin()->second;
  catalog_.devices.edit(only).index = index;
  devices_[index] = only;
}

void TraceBuilder::describe_devices(const std::vector<Device>& descriptions) {
  // ROCm's work and PyTorch's list number devices differently. Where they are all alike, any one will do.
  const bool all_alike = std::all_of(descriptions.begin(), descriptions.end(), [&](const Device& other) {
    return other.name == descriptions[0].name && other.limits.sm_count == descriptions[0].limits.sm_count;
  });
  for (const auto& used : devices_) {
    const auto own = std::find_if(descriptions.begin(), descriptions.end(),
                                  [&](const Device& other) { return other.index == used.first; });
    const auto description = own == descriptions.end() && all_alike ? descriptions.begin() : own;
    if (description == descriptions.end()) continue;
    Device& device = catalog_.devices.edit(used.second);
    device.name = description->name;
    device.limits = description->limits;
    if (description == own) device.uuid = description->uuid;
  }
}

TrackId TraceBuilder::track(ProcessId process, DeviceId device, std::int64_t number, std::string_view label) {
  std::tuple key{process, device, number, std::string(label)};
  if (const auto found = tracks_.find(key); found != tracks_.end()) return found->second;
  if (!has_room(tracks_.size(), kMostTracks, "threads and streams")) return {};
  return tracks_[key] = catalog_.tracks.add({process, device, number, repaired_utf8(label)});
}

std::vector<TrackId> TraceBuilder::tracks() const {
  std::vector<TrackId> ids;
  ids.reserve(tracks_.size());
  for (const auto& [key, id] : tracks_) ids.push_back(id);
  return ids;
}

ProcessId TraceBuilder::main_process() {
  calls_and_spans_.erase(ProcessId{});
  const auto busiest = std::max_element(calls_and_spans_.begin(), calls_and_spans_.end(),
                                        [](const auto& a, const auto& b) { return a.second < b.second; });
  if (busiest != calls_and_spans_.end()) return busiest->first;
  return processes_.empty() ? process(0) : processes_.begin()->second;
}

ShapeId TraceBuilder::intern(LaunchShape shape) {
  for_each_column(shape, [](const char*, std::int64_t& count) { count = std::max<std::int64_t>(count, 0); });
  return catalog_.intern(shape);
}

// Profilers leave the longest names mangled.
Span TraceBuilder::with_name_demangled(Span span) {
  if (!catalog_.text(span.name).starts_with("_Z")) return span;
  NameId& plain = demangled_names_[span.name];
  if (!is_set(plain)) plain = catalog_.intern(demangled(catalog_.names[span.name].text));
  span.name = plain;
  return span;
}

void TraceBuilder::add_span(const Span& span, Time start, Duration duration) {
  Duration end = start.time_since_epoch();
  add_saturating(end, duration);
  add_span(span, start, Time{end});
}

void TraceBuilder::add_span(const Span& span, Time start, Time end) {
  const bool is_work = is_device_work(span.kind);
  if (is_work && start == Time{} && std::max(end, spans_ ? spans_->end : end) > kFarFromZero) end = start;
  add_timed(sink_, span.kind == SpanKind::kernel ? with_name_demangled(span) : span, start, end);
  if (end < start || end == Time{} || !is_sound(catalog_, start) || !is_sound(catalog_, end)) return;

  if (start != Time{} || is_work) widen(spans_, {start, end});
  if (is_work) widen(work_, {start, end});
  auto& [calls, spans] = calls_and_spans_[catalog_.tracks[span.track].process];
  ++(span.kind == SpanKind::call ? calls : spans);
}

void TraceBuilder::add_event(const Event& event) {
  if (is_in_range(event.start)) sink_.add(event);
}

void TraceBuilder::add_allocation(const Allocation& allocation) {
  if (is_in_range(allocation.start)) sink_.add(allocation);
}

void TraceBuilder::add_window(Time start, Duration duration) {
  if (is_sound(catalog_, start) && is_sound(catalog_, duration) && is_sound(catalog_, start + duration)) {
    widen(window_, {start, start + duration});
  }
}

void TraceBuilder::set_wall_time(Time time, std::int64_t unix_ns) {
  if (has_clock_ || !is_sound(catalog_, time) || !is_sound(catalog_, wall_time_at(unix_ns))) return;
  catalog_.clock.add({host(), time, wall_time_at(unix_ns)});
  has_clock_ = true;
}

void TraceBuilder::report_unreadable(std::string_view what, std::int64_t count) {
  catalog_.report({ProblemKind::unreadable, count, std::string(what)});
}

void TraceBuilder::report_end(std::string_view damage, bool is_whole) {
  if (damage.empty() && is_whole) return;
  const std::string_view what = damage.empty() ? "the file is cut off, and was read as far as it goes" : damage;
  catalog_.report({ProblemKind::truncated, 1, std::string(what), "copy the file again, or record it again"});
}

bool TraceBuilder::is_in_range(Time time, Duration duration) {
  if (is_sound(catalog_, time) && is_sound(catalog_, duration) && is_sound(catalog_, time + duration)) return true;
  report_unreadable("events had impossible times, and were left out");
  return false;
}

bool TraceBuilder::has_room(std::size_t count, std::size_t most, std::string_view what) {
  if (count < most) return true;
  limit_ = Error{fmt::format("it has more {} than the limit of {}", what, format_count(std::int64_t(most))),
                 "record a shorter part of the run"};
  return false;
}

// Wherever spans were recorded the profiler was on, whatever it says of its window.
void TraceBuilder::cover_trace(std::string_view method) {
  if (window_ && work_ && work_->start < window_->start) {
    catalog_.report({ProblemKind::notice, 1,
                     fmt::format("GPU work starts {} before the profiler's window, and was kept",
                                 format_duration(window_->start - work_->start))});
  }
  std::optional<TimeRange> covered = window_ ? window_ : spans_;
  if (work_) widen(covered, *work_);
  if (!covered) return;
  const SourceId source = catalog_.sources.add(
      {.kind = SourceKind::trace, .name = "trace", .process = main_process(), .method = std::string(method)});
  catalog_.coverage.add({source, CoverageState::on, *covered});
}

Status TraceBuilder::finish(std::string_view method) {
  for (const auto& [key, id] : tracks_) {
    if (is_set(catalog_.tracks[id].process)) continue;
    const ProcessId owner = main_process();
    calls_and_spans_ = {{owner, {}}};
    catalog_.tracks.edit(id).process = owner;
  }
  if (spans_ && spans_->start >= kEarliestUnixTime) set_wall_time(spans_->start, nanoseconds(spans_->start));
  cover_trace(method);
  return limit_;
}

}  // namespace warpglass::formats
