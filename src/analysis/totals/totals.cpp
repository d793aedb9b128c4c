#include "analysis/totals/totals.hpp"

#include "analysis/allocation_stacks.hpp"
#include "analysis/recent_links.hpp"

namespace warpglass {
namespace {

// The work of a trace's last launches may run after its end, so a few are always missing.
constexpr double kIncompleteGraphShare = 0.5;

class SpanTotals {
 public:
  SpanTotals(const Vocabulary& words, TimeRange window)
      : words_(words), devices_(words, window), copies_(words), calls_(words.catalog()), ranges_(words.catalog()) {}

  void add(const Span& span) {
    if (is_device_work(span.kind)) {
      add_work(span);
    } else if (span.kind == SpanKind::call) {
      add_call(span);
    } else if (words_.is_host_range(span)) {
      ranges_.add(span);
    }
  }

  void finish(Totals& totals, const std::set<DeviceId>& sampled) {
    totals.devices = devices_.finish(sampled);
    totals.copies = copies_.finish();
    totals.calls = calls_.finish();
    totals.ranges = ranges_.finish();
    totals.ranges_left_out = ranges_.left_out();
    totals.graph_launches.count = graph_launches_;
    // Some tracers keep a graph's work and lose only its link.
    const std::int64_t unanswered = graph_launches_ - answered_graph_launches_;
    if (work_without_launch_ <= unanswered) totals.graph_launches.without_work = unanswered;
  }

 private:
  struct Launch {
    TrackId thread{};
    RangeFold::Node range{};
    bool is_graph = false;
    bool has_work = false;
  };

  void add_call(const Span& call) {
    calls_.add(call);
    const CallRole role = words_.role_of(call);
    if (!queues_work(role) && role != CallRole::other) return;
    const bool is_graph = role == CallRole::graph_launch && call.status == 0 && !launches_.find(call.link);
    graph_launches_ += is_graph ? 1 : 0;
    launches_.put(call.link, {.thread = call.track, .range = ranges_.enclosing(call), .is_graph = is_graph});
  }

  void add_work(const Span& work) {
    Launch unknown;
    Launch* found = launches_.find(work.link);
    Launch& launch = found ? *found : unknown;
    work_without_launch_ += found ? 0 : 1;
    answered_graph_launches_ += launch.is_graph && !launch.has_work ? 1 : 0;
    launch.has_work = true;
    devices_.add(work, launch.thread);
    copies_.add(work, launch.is_graph || work.graph != 0);
    ranges_.add_device_time(launch.range, work.duration);
  }

  const Vocabulary& words_;
  DeviceFold devices_;
  CopyFold copies_;
  CallFold calls_;
  RangeFold ranges_;
  RecentLinks<Launch> launches_;
  std::int64_t graph_launches_ = 0;
  std::int64_t answered_graph_launches_ = 0;
  std::int64_t work_without_launch_ = 0;
};

// The sampler's rate is the user's choice, and falls when a round costs too much, so it is measured.
class StackPace {
 public:
  explicit StackPace(const Catalog& catalog) : latest_(catalog.tracks.id_limit()) {}

  void add(const Event& event) {
    if (!is_set(event.stack)) return;
    const auto before = std::exchange(latest_[index_of(event.track)], event.start);
    if (before) intervals_.add(event.start - *before);
  }

  Duration period() const {
    if (intervals_.count() == 0) return kUsual;
    return std::clamp(intervals_.quantile(0.5), kShortest, kLongest);
  }

 private:
  static constexpr Duration kShortest = std::chrono::milliseconds{1};
  static constexpr Duration kUsual = std::chrono::milliseconds{10};
  static constexpr Duration kLongest = std::chrono::seconds{1};

  std::vector<std::optional<Time>> latest_;  // by thread
  Distribution intervals_;
};

// A tracer that was cut off is off to the end too, but then so may the work be.
void add_untraced_ends(Totals& totals, const Catalog& catalog) {
  if (!totals.extent || catalog.count_of(ProblemKind::truncated) > 0) return;
  for (DeviceTotals& device : totals.devices) {
    if (device.extent) device.untraced_after = device.coverage.blind.within({device.extent->end, totals.extent->end});
  }
}

void mark_incomplete(Totals& totals) {
  const GraphLaunches& graphs = totals.graph_launches;
  if (static_cast<double>(graphs.without_work) <= kIncompleteGraphShare * static_cast<double>(graphs.count)) return;
  for (DeviceTotals& device : totals.devices) {
    device.incomplete = true;
    device.time.unknown += std::exchange(device.time.idle, {});
  }
}

}  // namespace

const DeviceTotals* Totals::device(DeviceId id) const {
  const auto found = std::find_if(devices.begin(), devices.end(), [&](const DeviceTotals& d) { return d.id == id; });
  return found == devices.end() ? nullptr : &*found;
}

Result<Totals> add_up(const Reader& reader, const Vocabulary& words, Places& places, TimeRange window) {
  const Catalog& catalog = reader.catalog();
  const Query query{.range = window};
  Totals totals;
  const auto extend = [&](const auto& row) {
    const TimeRange range{std::max(row.start, window.start), std::min(row.end(), window.end)};
    const TimeRange before = totals.extent.value_or(range);
    totals.extent = {std::min(before.start, range.start), std::max(before.end, range.end)};
  };

  SpanTotals spans{words, window};
  StackPace stacks{catalog};
  MemoryFold memory;
  ReadingFold readings{catalog};
  std::set<DeviceId> sampled;
  Status status = for_each_row(reader.spans(query), [&](const Span& span) {
    extend(span);
    spans.add(span);
  });
  if (status) {
    status = for_each_row(reader.events(query), [&](const Event& event) {
      extend(event);
      stacks.add(event);
    });
  }
  if (status) {
    status = for_each_allocation(reader, window, places, [&](const Allocation& allocation) {
      extend(allocation);
      memory.add(allocation);
    });
  }
  if (status) {
    status = for_each_row(reader.samples(query), [&](const Sample& sample) {
      extend(sample);
      readings.add(sample);
      sampled.insert(catalog.sources[sample.source].device);
    });
  }
  if (!status) return status.error();

  sampled.erase(DeviceId{});
  spans.finish(totals, sampled);
  totals.memory = memory.finish(places);
  totals.sources = readings.finish();
  totals.stack_period = stacks.period();
  mark_incomplete(totals);
  add_untraced_ends(totals, catalog);
  return totals;
}

}  // namespace warpglass
