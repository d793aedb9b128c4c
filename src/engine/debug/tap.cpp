#include "engine/debug/tap.hpp"

#include <unistd.h>

#include "base/api_calls.hpp"
#include "base/proc.hpp"
#include "engine/debug/debugger.hpp"
#include "model/held_range.hpp"
#include "model/training.hpp"

namespace warpglass::debug {
namespace {

// Of the sources that the tap switches. Tracers are told to stop, and write their own coverage.
std::optional<Switch> switch_of(SourceKind kind) {
  switch (kind) {
    // clang-format off
    case SourceKind::stacks:   return Switch::stacks;
    case SourceKind::counters: return Switch::counters;
    case SourceKind::sensors:  return Switch::sensors;
    case SourceKind::process:  return Switch::process;
    default:                   return std::nullopt;
      // clang-format on
  }
}

// Since when nothing is missing from the process's trace.
Time traced_since(const Catalog& catalog, ProcessId process) {
  Time since;
  for (const Coverage& coverage : catalog.coverage) {
    const Source& source = catalog.sources[coverage.source];
    if (coverage.state != CoverageState::on && source.kind == SourceKind::trace && source.process == process)
      since = std::max(since, coverage.range.end);
  }
  return since;
}

// Its steps will then be counted, and an estimate could take its set-up for some.
bool is_watched(const Catalog& catalog, ProcessId process) {
  return is_set(catalog.sources.find([&](const Source& each) { return is_topology(each) && each.process == process; }));
}

}  // namespace

Tap::Tap(Debugger& debugger, Sink& rows) : debugger_(debugger), rows_(rows), catalog_(rows.catalog()) {
  debugger_.add(*this);
}

Tap::~Tap() { debugger_.remove(*this); }

void Tap::let_go() {
  receiver_ = nullptr;
  stacks_ = nullptr;
}

void Tap::use(Receiver& receiver) {
  receiver_ = &receiver;
  receiver.steer_with(
      [&debugger = debugger_](std::int64_t pid, wire::Orders usual) { return debugger.orders_for(pid, usual); });
}

void Tap::happen(Occasion occasion, ProcessId process, DeviceId device, const Span& span) {
  if (!debugger_.breakpoints().wait_for(occasion)) return;
  const ProgramFacts* const program = is_set(process) ? &programs_[process] : nullptr;
  const DeviceId sensed = program && !is_set(device) ? program->device : device;
  const SensorValues* const sensors = is_set(sensed) ? &debugger_.sensors_of(catalog_.devices[sensed]) : nullptr;
  debugger_.consider(*this, {occasion, span.end(), catalog_, process, program, device, sensors, span});
}

void Tap::add(const Span& span) {
  rows_.add(span);
  const ProcessId process = catalog_.tracks[span.track].process;
  const DeviceId device = catalog_.tracks[span.track].device;
  const bool follows_gaps = debugger_.breakpoints().wait_for(Occasion::idle);
  if (is_device_work(span.kind)) {
    ProgramFacts& program = programs_[process];
    program.device = device;
    if (span.kind == SpanKind::kernel) program.add_kernel(span);
    if (follows_gaps) program.gaps.add_work(span, device);
    happen(span.kind == SpanKind::kernel ? Occasion::kernel : Occasion::copy, process, device, span);
  } else if (span.kind == SpanKind::call) {
    if (follows_gaps && span.status == 0 && queues_work(role_of_call(catalog_.text(span.name))))
      programs_[process].gaps.add_launch(span);
    happen(Occasion::call, process, device, span);
  } else if (span.kind == SpanKind::range && catalog_.text(span.name) != kHeldRange) {
    happen(Occasion::range, process, device, span);
  }
}

void Tap::add(const Event& event) {
  rows_.add(event);
  const ProcessId process = catalog_.tracks[event.track].process;
  if (!is_set(process)) return;
  if (is_set(event.stack)) programs_[process].stacks[event.track] = event;
  happen(is_set(event.stack) ? Occasion::stack : Occasion::mark, process, {},
         {.start = event.start, .track = event.track, .name = event.name, .stack = event.stack});
}

void Tap::add(const Allocation& allocation) {
  rows_.add(allocation);
  programs_[allocation.process].add(allocation);
  happen(Occasion::memory, allocation.process, {}, {.start = allocation.start});
}

void Tap::add(const Sample& sample) {
  const Source& source = catalog_.sources[sample.source];
  if (const auto which = switch_of(source.kind);
      which && debugger_.time_off(*which).touches(sample.start, sample.end()))
    return;
  rows_.add(sample);
  if (!is_training(source)) return add_readings(source, sample);
  programs_[source.process].add(catalog_, sample);
  happen(Occasion::values, source.process, {}, {.start = sample.start});
}

// A limit that was chosen for GPUs would be a false hit on the CPU.
void Tap::add_readings(const Source& source, const Sample& sample) {
  if (!debugger_.breakpoints().need_sensors() || !is_set(source.device)) return;
  const Device& device = catalog_.devices[source.device];
  if (device.uuid == "CPU") return;
  SensorValues& readings = debugger_.sensors_of(device);
  for (const SeriesValue& reading : sample.values) {
    if (const auto sensor = sensor_named(catalog_.series[reading.series].name)) readings[*sensor] = reading.value;
  }
  happen(Occasion::sensors, {}, source.device, {.start = sample.end()});
}

void Tap::mark(Time time, ProcessId process, std::string_view name) {
  TrackId& track = marks_tracks_[process];
  if (!is_set(track)) {
    if (!is_set(process))
      process = catalog_.processes.add({.host = catalog_.hosts.last_id(), .pid = getpid(), .command = "warpglass"});
    track = catalog_.tracks.add({.process = process, .name = "breakpoints"});
  }
  rows_.add(Event{time, track, catalog_.intern(name)});
}

void Tap::find_idle_gaps(Time time, ProcessId process, ProgramFacts& program) {
  std::optional<Time> since;
  program.gaps.take(time, [&](DeviceId device, TimeRange gap) {
    if (!since) since = traced_since(catalog_, process);
    if (gap.start >= *since) happen(Occasion::idle, process, device, {.start = gap.start, .duration = gap.length()});
  });
}

void Tap::step(Time time) {
  const Breakpoints& breakpoints = debugger_.breakpoints();
  for (auto& [process, program] : programs_) {
    if (breakpoints.wait_for(Occasion::idle)) {
      find_idle_gaps(time, process, program);
    } else {
      program.gaps = {};
    }
    if (breakpoints.all().empty() || program.value("step") || is_watched(catalog_, process)) continue;
    const auto steps = program.step_estimate.steps();
    if (std::exchange(program.estimated_step, steps) != steps)
      happen(Occasion::values, process, {}, {.start = program.kernels.back().end()});
  }
}

void Tap::write_coverage(Time time) {
  for (const Source& source : catalog_.sources) {
    const auto which = switch_of(source.kind);
    const TimeRange off = which ? debugger_.time_off(*which) : TimeRange{Time{}, Time{}};
    if (off.start == off.end) continue;
    const SourceId id = catalog_.sources.id_of(source);
    CoverageId& row = off_rows_[id];
    if (!is_set(row) || catalog_.coverage[row].range.start != off.start)
      row = catalog_.coverage.add({id, CoverageState::off, {off.start, off.start}});
    const Time end = std::min(off.end, time);
    if (catalog_.coverage[row].range.end != end) catalog_.coverage.edit(row).range.end = end;
  }
}

void Tap::finish() {
  step(TimeRange{}.end);
  write_coverage(now());
}

void Tap::tidy(Time time) {
  write_coverage(time);
  std::erase_if(programs_, [&](const auto& entry) {
    const std::int64_t pid = catalog_.processes[entry.first].pid;
    return !(receiver_ && receiver_->is_connected(pid)) && !process_stat(pid);
  });
}

}  // namespace warpglass::debug
