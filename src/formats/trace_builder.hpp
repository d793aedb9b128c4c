#pragma once

#include <map>
#include <optional>

#include "base/result.hpp"
#include "model/sink.hpp"

namespace warpglass::formats {

inline constexpr std::size_t kMostTracks = 1 << 18;
inline constexpr std::size_t kMostDevices = 4096;
inline constexpr std::size_t kMostSeries = 4096;

void widen(std::optional<TimeRange>& range, TimeRange part);
// For files in which each process counts its correlation ids from 1. The first process keeps its own.
Link link_in(ProcessId process, std::int64_t correlation);
// 7 for "stream 7"; 0 when the text does not end in a number.
std::int64_t last_number_in(std::string_view text);
// 0, which is "not known", when it does not fit.
std::int64_t product_or_zero(std::int64_t a, std::int64_t b);

// What every importer needs: the catalog's rows for a file's own numbers, and the coverage that its events imply.
class TraceBuilder {
 public:
  explicit TraceBuilder(Sink& sink) : sink_(sink), catalog_(sink.catalog()) {}

  Sink& sink() { return sink_; }
  Catalog& catalog() { return catalog_; }

  // A label tells apart those that a file names with words in place of numbers.
  HostId host();
  ProcessId process(std::int64_t pid, std::string_view label = {});
  DeviceId device(std::int64_t index);
  // When there is one device so far, it takes this index, and still answers to its old one.
  void renumber_only_device(std::int64_t index);
  // Call after the events. Files describe all of a machine's devices, and we keep those that were used.
  void describe_devices(const std::vector<Device>& descriptions);
  // A track without a process gets the main one at the end.
  TrackId track(ProcessId process, DeviceId device, std::int64_t number, std::string_view label = {});
  std::vector<TrackId> tracks() const;
  // The one that made the most calls.
  ProcessId main_process();

  // What is negative becomes 0, which is "not known".
  ShapeId intern(LaunchShape shape);
  void add_span(const Span& span, Time start, Duration duration);
  void add_span(const Span& span, Time start, Time end);
  void add_event(const Event& event);
  void add_allocation(const Allocation& allocation);
  // The time for which the profiler says that it was on.
  void add_window(Time start, Duration duration);
  void set_wall_time(Time time, std::int64_t unix_ns);

  void report_unreadable(std::string_view what, std::int64_t count = 1);
  // Says so when the input was damaged, or when what it holds is not whole.
  void report_end(std::string_view damage, bool is_whole);
  // Counts it as unreadable if not.
  bool is_in_range(Time time, Duration duration = {});
  // Makes the import fail if not.
  bool has_room(std::size_t count, std::size_t most, std::string_view what);
  // Fails when the file passed a limit. `method` names the profiler.
  Status finish(std::string_view method);
  const Status& status() const { return limit_; }

 private:
  Span with_name_demangled(Span span);
  void cover_trace(std::string_view method);

  Sink& sink_;
  Catalog& catalog_;
  Status limit_;
  HostId host_{};
  std::map<std::pair<std::int64_t, std::string>, ProcessId> processes_;
  std::map<std::int64_t, DeviceId> devices_;
  std::map<std::tuple<ProcessId, DeviceId, std::int64_t, std::string>, TrackId> tracks_;
  std::map<ProcessId, std::pair<std::int64_t, std::int64_t>> calls_and_spans_;
  std::map<NameId, NameId> demangled_names_;
  std::optional<TimeRange> window_;
  std::optional<TimeRange> work_;
  std::optional<TimeRange> spans_;
  bool has_clock_ = false;
};

}  // namespace warpglass::formats
