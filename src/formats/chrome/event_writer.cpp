#include "formats/chrome/event_writer.hpp"

#include <fmt/format.h>

#include "base/api_calls.hpp"
#include "formats/chrome/event.hpp"
#include "formats/stack_text.hpp"

namespace warpglass::formats {
namespace {

constexpr std::size_t kMostOpenFlows = 1 << 20;

bool starts_work(std::string_view call) {
  const CallRole role = role_of_call(call);
  return role == CallRole::launch || role == CallRole::graph_launch || role == CallRole::copy || role == CallRole::set;
}

std::string on_host(const Catalog& catalog, HostId host) {
  const std::string& name = catalog.hosts[host].name;
  return catalog.hosts.id_limit() > 2 && !name.empty() ? " on " + name : "";
}

}  // namespace

template <class Number>
void EventWriter::write_if_set(std::string_view key, Number number) {
  if (number != Number{}) json_.field(key, static_cast<std::int64_t>(number));
}

void EventWriter::write_event(std::string_view phase, std::string_view category, std::string_view name, Place place,
                              FunctionRef<void()> rest) {
  json_.break_line();
  json_.object([&] {
    json_.field("ph", phase);
    if (!category.empty()) json_.field("cat", category);
    json_.field("name", name);
    json_.field("pid", place.pid);
    json_.field("tid", place.tid);
    rest();
  });
}

void EventWriter::write_label(std::string_view kind, Place place, std::string_view label) {
  write_event("M", "", kind, place, [&] { json_.object("args", [&] { json_.field("name", label); }); });
}

void EventWriter::write_process_names() {
  for (const Process& process : catalog_.processes) {
    const std::string rank = process.rank ? fmt::format(" (rank {})", *process.rank) : "";
    write_label("process_name", {lanes_.pid_of(catalog_.processes.id_of(process), {})},
                (process.command.empty() ? "process" : process.command) + rank + on_host(catalog_, process.host));
  }
  for (const Device& device : catalog_.devices) {
    write_label("process_name", {lanes_.pid_of({}, catalog_.devices.id_of(device))},
                fmt::format("GPU {}{}{}{}", device.index, on_host(catalog_, device.host),
                            device.name.empty() ? "" : ": ", device.name));
  }
}

void EventWriter::write_lane_name(TrackId track, Place place, std::size_t lane) {
  const Track& row = catalog_.tracks[track];
  std::string name =
      row.name.empty() ? fmt::format("{} {}", is_set(row.device) ? "stream" : "thread", row.number) : row.name;
  if (is_set(row.device) && catalog_.processes.id_limit() > 2) {
    name += fmt::format(" of pid {}", catalog_.processes[row.process].pid);
  }
  if (lane > 0) name += fmt::format(", lane {}", lane + 1);
  write_label("thread_name", place, name);
}

void EventWriter::write(const Span& span) {
  const Place place =
      lanes_.place(span, [&](Place added, std::size_t lane) { write_lane_name(span.track, added, lane); });
  const bool on_device = is_set(catalog_.tracks[span.track].device);
  write_event("X", category_for(span.kind, on_device), catalog_.text(span.name), place, [&] {
    json_.field("ts", span.start);
    json_.field("dur", span.duration);
    json_.field("track", index_of(span.track));
    write_if_set("stack", span.stack);
    json_.object("args", [&] { write_args(span); });
  });
  if (is_set(span.link)) write_flow(span, place);
}

void EventWriter::write_args(const Span& span) {
  if (const Track& track = catalog_.tracks[span.track]; is_set(track.device)) {
    json_.field("device", catalog_.devices[track.device].index);
    json_.field("stream", track.number);
  }
  write_if_set("correlation", span.link);
  write_if_set("bytes", span.bytes);
  write_if_set("graph id", span.graph);
  write_if_set("status", span.status);
  if (is_set(span.shape)) write_shape(catalog_.shapes[span.shape]);
  if (is_set(span.inputs)) write_inputs(span.inputs);
  write_call_stack(span.stack);
}

void EventWriter::write_shape(const LaunchShape& shape) {
  json_.raw_field("grid", fmt::format("[{}]", fmt::join(shape.grid, ",")));
  json_.raw_field("block", fmt::format("[{}]", fmt::join(shape.block, ",")));
  write_if_set("registers per thread", shape.registers);
  json_.field("shared memory", shape.shared_bytes);
  write_if_set("local memory per thread", shape.local_bytes);
}

void EventWriter::write_inputs(NameId inputs) {
  const auto parts = split_inputs(catalog_.text(inputs));
  if (!parts) return json_.field("Inputs", catalog_.text(inputs));
  json_.raw_field("Input Dims", parts->sizes);
  json_.raw_field("Input type", parts->types);
}

void EventWriter::write_call_stack(StackId stack) {
  if (is_set(stack)) json_.field("Call stack", stack_text(catalog_, stack));
}

// A flow has one end, so a graph's arrow goes to its first node. The others have the same `correlation`.
void EventWriter::write_flow(const Span& span, Place place) {
  const bool is_start = span.kind == SpanKind::call && starts_work(catalog_.text(span.name));
  if (is_start ? !launched_.insert(span.link).second : !is_device_work(span.kind) || launched_.erase(span.link) == 0) {
    return;
  }
  if (launched_.size() > kMostOpenFlows) launched_.erase(launched_.begin());
  write_event(is_start ? "s" : "f", "ac2g", "ac2g", place, [&] {
    json_.field("ts", span.start);
    write_if_set("id", span.link);
    if (!is_start) json_.field("bp", "e");
  });
}

void EventWriter::write(const Event& event) {
  const Place place =
      lanes_.first_lane(event.track, [&](Place added, std::size_t lane) { write_lane_name(event.track, added, lane); });
  write_event("i", "cpu_instant_event", catalog_.text(event.name), place, [&] {
    json_.field("ts", event.start);
    json_.field("s", "t");
    json_.field("track", index_of(event.track));
    write_if_set("stack", event.stack);
    json_.object("args", [&] { write_call_stack(event.stack); });
  });
}

void EventWriter::write(const Allocation& allocation) {
  const std::int64_t pid = lanes_.pid_of(allocation.process, {});
  const bool on_device = allocation.kind != MemoryKind::host && allocation.kind != MemoryKind::pinned;
  write_event("i", "cpu_instant_event", "[memory]", {pid, pid}, [&] {
    json_.field("ts", allocation.start);
    json_.field("s", "t");
    json_.field("memory", name_of(allocation.kind));
    write_if_set("process", allocation.process);
    write_if_set("device", allocation.device);
    write_if_set("stack", allocation.stack);
    json_.object("args", [&] {
      json_.field("Device Type", on_device ? 1 : 0);
      json_.field("Device Id", on_device ? catalog_.devices[allocation.device].index : -1);
      if (allocation.address != 0) json_.field("Addr", allocation.address);
      json_.field("Bytes", allocation.bytes);
      write_if_set("correlation", allocation.link);
      write_call_stack(allocation.stack);
    });
  });
}

void EventWriter::write(const Sample& sample) {
  const Source& source = catalog_.sources[sample.source];
  const bool is_hardware = source.kind == SourceKind::counters || source.kind == SourceKind::sensors;
  write_event("C", "", is_hardware ? name_of(source.kind) : source.name, {lanes_.pid_of(source.process, source.device)},
              [&] {
                json_.field("ts", sample.start);
                json_.field("source", index_of(sample.source));
                json_.object("args", [&] {
                  if (sample.duration != Duration{}) json_.field(kIntervalKey, sample.duration);
                  for (const SeriesValue& value : sample.values)
                    json_.field(catalog_.series[value.series].name, value.value);
                });
              });
}

}  // namespace warpglass::formats
