#pragma once

#include <map>
#include <string_view>
#include <unordered_map>

#include "base/text.hpp"
#include "model/definitions.hpp"
#include "model/table.hpp"

namespace warpglass {

// A program that names every range anew must not exhaust the recorder. Past these, new entries are counted as problems.
inline constexpr std::size_t kMostNameBytes = 256 << 20;
inline constexpr std::size_t kMostShapes = 1 << 20;
inline constexpr std::size_t kMostStacks = 1 << 21;
inline constexpr std::size_t kMostProblems = 1000;

// Everything that the timeline's rows refer to. Names, shapes and stacks go in through `intern`.
class Catalog {
 public:
  Table<HostId, Host> hosts;
  Table<ProcessId, Process> processes;
  Table<DeviceId, Device> devices;
  Table<TrackId, Track> tracks;
  Table<NameId, Name> names;
  Table<ShapeId, LaunchShape> shapes;
  Table<StackId, Stack> stacks;
  Table<SourceId, Source> sources;
  Table<SeriesId, Series> series;
  Table<CoverageId, Coverage> coverage;
  Table<ProblemId, Problem> problems;
  Table<SnapshotId, ClockSnapshot> clock;

  // Text that is not UTF-8 is repaired, and counted as a problem.
  NameId intern(std::string_view text);
  ShapeId intern(const LaunchShape& shape);
  StackId intern(const Stack& stack);
  std::string_view text(NameId name) const { return names[name].text; }

  // The device of this UUID, or a new one, which gets the wanted index unless its host has given that away.
  DeviceId device_with_uuid(HostId host, std::string_view uuid, std::int64_t wanted_index);
  // The source's series of this name, or a new one, which the sensor table describes when it knows the name.
  SeriesId series_named(SourceId source, std::string_view name);
  // Adds to the count of the same problem, when there is one.
  void report(const Problem& problem);
  std::int64_t count_of(ProblemKind kind) const;

 private:
  std::unordered_map<std::string, NameId, TextHash, std::equal_to<>> name_ids_;
  std::size_t name_bytes_ = 0;
  std::map<LaunchShape, ShapeId> shape_ids_;
  std::map<Stack, StackId> stack_ids_;
  std::map<std::pair<SourceId, std::string>, SeriesId> series_ids_;
};

// In an order where a table refers only to itself and to those before it.
template <class AnyCatalog, class Visit>
void for_each_table(AnyCatalog& catalog, Visit&& visit) {
  visit("hosts", catalog.hosts);
  visit("processes", catalog.processes);
  visit("devices", catalog.devices);
  visit("tracks", catalog.tracks);
  visit("names", catalog.names);
  visit("shapes", catalog.shapes);
  visit("stacks", catalog.stacks);
  visit("sources", catalog.sources);
  visit("series", catalog.series);
  visit("coverage", catalog.coverage);
  visit("problems", catalog.problems);
  visit("clock", catalog.clock);
}

// Whether a field can be used as it is: an id has its row, an enum its name, a time is in range.
template <class Field>
bool is_sound(const Catalog& catalog, const Field& field) {
  if constexpr (NamedEnum<Field>) {
    return is_known(field);
  } else if constexpr (std::is_same_v<Field, Duration>) {
    return field.count() >= 0 && field.count() <= kMaxNanoseconds;
  } else if constexpr (std::is_same_v<Field, Time> || std::is_same_v<Field, WallTime>) {
    return nanoseconds(field) >= -kMaxNanoseconds && nanoseconds(field) <= kMaxNanoseconds;
  } else {
    bool held = true;
    for_each_table(catalog, [&]<class Id, class Row>(const char*, const Table<Id, Row>& table) {
      if constexpr (std::is_same_v<Id, Field>) held = table.holds(field);
    });
    return held;
  }
}

}  // namespace warpglass
