#include "formats/chrome/own_events.hpp"

#include "base/decimal.hpp"
#include "model/columns.hpp"

namespace warpglass::formats {
namespace {

template <class Number>
Number number_in(const JsonValue& value) {
  return static_cast<Number>(value.integer().value_or(0));
}

}  // namespace

OwnEvents::OwnEvents(Sink& sink) : sink_(sink), catalog_(sink.catalog()) {
  for (const Series& series : catalog_.series) series_[{series.source, series.name}] = catalog_.series.id_of(series);
}

template <class Row>
bool OwnEvents::add_if_sound(const Row& row) {
  bool sound = true;
  for_each_column(row, [&](const char*, const auto& field) { sound &= is_sound(catalog_, field); });
  if (sound) sink_.add(row);
  return sound;
}

bool OwnEvents::add(const ChromeEvent& event, const JsonValue& object) {
  if (contains("Msf", {&event.phase, 1})) return true;
  const auto start = event.time();
  if (!start) return false;
  if (event.phase == 'C') return add_sample(*event.args, object, *start);
  if (object["memory"]) return add_allocation(*event.args, object, *start);
  if (!object["track"]) return false;
  if (event.phase == 'X') return add_span(event, object, *start);
  return event.phase == 'i' && add_if_sound(Event{*start, number_in<TrackId>(object["track"]),
                                                  catalog_.intern(event.name), number_in<StackId>(object["stack"])});
}

bool OwnEvents::add_span(const ChromeEvent& event, const JsonValue& object, Time start) {
  const JsonValue& args = *event.args;
  const auto duration = event.dur->microseconds();
  return duration &&
         add_if_sound(Span{
             .start = start,
             .duration = *duration,
             .link = number_in<Link>(args["correlation"]),
             .bytes = number_in<std::int64_t>(args["bytes"]),
             .track = number_in<TrackId>(object["track"]),
             .name = catalog_.intern(event.name),
             .shape = intern_shape(catalog_, args),
             .stack = number_in<StackId>(object["stack"]),
             .inputs = args["Inputs"] ? catalog_.intern(args["Inputs"].text) : intern_inputs(catalog_, args),
             .graph = number_in<std::uint32_t>(args["graph id"]),
             .status = number_in<std::int32_t>(args["status"]),
             .kind = category_named(event.category).kind,
         });
}

bool OwnEvents::add_allocation(const JsonValue& args, const JsonValue& object, Time start) {
  const auto kind = enum_named<MemoryKind>(object["memory"].text);
  return kind && add_if_sound(Allocation{
                     .start = start,
                     .address = args["Addr"].address().value_or(0),
                     .bytes = number_in<std::int64_t>(args["Bytes"]),
                     .link = number_in<Link>(args["correlation"]),
                     .process = number_in<ProcessId>(object["process"]),
                     .device = number_in<DeviceId>(object["device"]),
                     .stack = number_in<StackId>(object["stack"]),
                     .kind = *kind,
                 });
}

bool OwnEvents::add_sample(const JsonValue& args, const JsonValue& object, Time start) {
  Sample sample{.start = start, .source = number_in<SourceId>(object["source"])};
  std::map<SeriesId, double> values;
  for (const JsonValue& member : args) {
    // A program may log a value under any name, that of the interval too.
    if (const auto series = series_.find({sample.source, member.key}); series != series_.end()) {
      if (const auto value = parse_double(member.text)) values[series->second] = *value;
    } else if (member.key == kIntervalKey) {
      sample.duration = member.microseconds().value_or(Duration{});
    } else {
      return false;
    }
  }
  for (const auto& [series, value] : values) sample.values.push_back({series, value});
  return !sample.values.empty() && add_if_sound(sample);
}

}  // namespace warpglass::formats
