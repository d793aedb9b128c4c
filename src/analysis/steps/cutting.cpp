#include "analysis/steps/cutting.hpp"

#include <deque>

#include "analysis/recent_links.hpp"
#include "analysis/steps/rhythm.hpp"
#include "base/numbers.hpp"

namespace warpglass {
namespace {

constexpr std::int64_t kMostBeats = 1 << 19;
constexpr double kLeastWorkInSteps = 0.5;
constexpr std::size_t kMostOpenRanges = 1 << 16;

// Adds up the work of the step that is open.
class StepMaker {
 public:
  StepMaker(const Vocabulary& words, const DeviceTotals& device, const RequestWaits& waits)
      : words_(words), waits_(waits), blind_(device.coverage.blind), sweep_(blind_) {}

  void add(const Span& work) {
    const std::optional<TimeRange>& extent = sweep_.extent();
    if (extent && waits_.explain({extent->end, work.start})) open_.awaiting_requests += work.start - extent->end;
    sweep_.add(words_.work_of(work), {work.start, work.end()});
    if (work.kind != SpanKind::kernel) return;
    ++open_.kernels;
    const std::uint64_t name = index_of(work.name);
    open_.signature += name * name * name + name;
  }

  // The end of the work so far.
  std::optional<Time> busy_until() const {
    return sweep_.extent() ? std::optional{sweep_.extent()->end} : std::nullopt;
  }
  void start_at(Time time) { sweep_.add(Work::compute, {time, time}); }

  // What the step would be if it ended now. Empty before the first cut.
  std::optional<Step> until(Time end, Time launched) {
    if (!cut_at_ || end <= *cut_at_) return std::nullopt;
    Step step = open_;
    step.range = {*cut_at_, end};
    step.launched = launched;
    step.time = sweep_.advance_to(end) - at_cut_;
    step.awaiting_requests = std::min(step.awaiting_requests, step.time.idle);
    step.covered = blind_.within(step.range) == Duration{};
    return step;
  }

  void cut(Time end, Time launched, std::vector<Step>& steps) {
    if (const auto step = until(end, launched); step && std::ssize(steps) < 2 * CutSteps::kMostEntries)
      steps.push_back(*step);
    cut_at_ = std::max(end, cut_at_.value_or(end));
    at_cut_ = sweep_.advance_to(end);
    open_ = {};
  }

 private:
  const Vocabulary& words_;
  const RequestWaits& waits_;
  const Intervals& blind_;
  TimeSweep sweep_;
  std::optional<Time> cut_at_;
  TimeAccount at_cut_;
  Step open_;
};

class RhythmCutter {
 public:
  RhythmCutter(StepMaker& maker, const Vocabulary& words, Rhythm rhythm, CutSteps& cut)
      : maker_(maker), beats_(words), rhythm_(rhythm), cut_(cut), to_go_(rhythm.phase + 1) {}

  void add_range(const Span&) {}

  void add_work(const Span& work, std::optional<Time> launched) {
    const bool prolongs_anchor = ending_ && is_set(work.link) && work.link == ending_link_;
    const bool ends_step =
        beats_.is_beat(work) && work.name == rhythm_.anchor && work.start >= rhythm_.from && --to_go_ == 0;
    if (prolongs_anchor) ending_->end = std::max(ending_->end, work.end());
    if (ending_ && !prolongs_anchor && (ends_step || work.start >= ending_->end))
      close(std::min(ending_->end, work.start));
    maker_.add(work);
    if (!ends_step) return;
    ending_ = {launched.value_or(work.start), work.end()};
    ending_link_ = work.link;
    to_go_ = rhythm_.stride * cut_.steps_in_each;
  }

  void finish() {
    if (ending_) close(ending_->end);
  }

 private:
  void close(Time end) {
    maker_.cut(end, ending_->start, cut_.steps);
    ending_.reset();
  }

  StepMaker& maker_;
  BeatFilter beats_;
  Rhythm rhythm_;
  CutSteps& cut_;
  std::size_t to_go_;
  std::optional<TimeRange> ending_;  // from the launch of the anchor that is running to its end
  Link ending_link_{};
};

// The host runs ahead of the device, so work belongs to the range that it was launched in, not the one it ran in.
class RangeCutter {
 public:
  RangeCutter(StepMaker& maker, const Catalog& catalog, CutSteps& cut) : maker_(maker), catalog_(catalog), cut_(cut) {}

  void add_range(const Span& range) {
    if (range.start < latest_end_ || without_counters(catalog_.text(range.name)) != cut_.range_name) return;
    latest_end_ = range.end();
    if (seen_++ % cut_.steps_in_each == 0) ahead_.push_back(range.start);
    if (ahead_.size() > kMostOpenRanges) ahead_.pop_front();
  }

  void add_work(const Span& work, std::optional<Time> launched) {
    std::optional<Time> begun;
    for (; launched && !ahead_.empty() && ahead_.front() <= *launched; ahead_.pop_front()) begun = ahead_.front();
    if (begun) {
      begin_step(std::min(*begun, work.start), work.start);
    } else if (launched && *launched >= latest_end_ && !last_step_) {
      last_step_ = maker_.until(std::min(maker_.busy_until().value_or(work.start), work.start), launched_);
    }
    launched_ = launched.value_or(launched_);
    maker_.add(work);
  }

  void finish() {
    if (!last_step_ && has_begun_) last_step_ = maker_.until(maker_.busy_until().value_or(Time{}), launched_);
    if (last_step_) cut_.steps.push_back(*last_step_);
  }

 private:
  void begin_step(Time range_start, Time work_start) {
    if (!maker_.busy_until()) maker_.start_at(range_start);
    const Time drained = std::min(maker_.busy_until().value_or(range_start), work_start);
    maker_.cut(has_begun_ ? drained : std::max(drained, range_start), launched_, cut_.steps);
    has_begun_ = true;
    last_step_.reset();
  }

  StepMaker& maker_;
  const Catalog& catalog_;
  CutSteps& cut_;
  std::deque<Time> ahead_;  // the starts of ranges whose work has not begun
  std::int64_t seen_ = 0;
  Time latest_end_ = Time::min();
  Time launched_;
  bool has_begun_ = false;
  std::optional<Step> last_step_;  // as it stood when work came from outside any range
};

const RangeTotals* step_range(const Totals& totals, const DeviceTotals& device) {
  const RangeTotals* best = nullptr;
  for (const RangeTotals& range : totals.ranges) {
    const std::string name = lowercased(range.name);
    const bool is_profilers = range.name.starts_with(kProfilerStep);
    const bool holds_the_work = fraction(range.device, device.time.busy()) >= kLeastWorkInSteps;
    if (is_profilers && range.device > Duration{}) return &range;
    if (range.count < 2 || !holds_the_work || !contains_any(name, {"step", "iter", "batch"})) continue;
    if (!best && !contains_any(name, {"::", "optimizer", "norm"})) best = &range;
  }
  return best;
}

// From the middle of a long run, which is the likeliest to be steady.
Result<std::vector<Beat>> sample_beats(const Reader& reader, const Vocabulary& words, const DeviceTotals& device,
                                       TimeRange window) {
  std::vector<Beat> beats;
  BeatFilter filter{words};
  std::int64_t to_skip = (device.launches - kMostBeats) / 2;
  const Rows<Span> spans = reader.spans({.range = window});
  for (const Span* span = spans->next(); span && std::ssize(beats) < kMostBeats; span = spans->next()) {
    if (!is_device_work(span->kind) || words.device_of(*span) != device.id) continue;

    if (!beats.empty() && filter.continues_beat(*span)) add_saturating(beats.back().duration, span->duration);
    if (filter.is_beat(*span) && to_skip-- <= 0)
      beats.push_back({span->start, span->duration, span->name, span->kind == SpanKind::copy});
  }
  const Status status = spans->status();
  return status ? Result<std::vector<Beat>>{std::move(beats)} : status.error();
}

template <class Cutter>
Status feed(Cutter cutter, const Reader& reader, const Vocabulary& words, const DeviceTotals& device,
            TimeRange window) {
  const std::set<ProcessId> processes = launching_processes(device, words.catalog());
  RecentLinks<Time> launches;
  Status status = for_each_row(reader.spans({.range = window}), [&](const Span& span) {
    if (span.kind == SpanKind::call) {
      if (device.launching_threads.contains(span.track)) launches.put(span.link, span.start);
    } else if (words.is_host_range(span)) {
      if (processes.contains(words.process_of(span))) cutter.add_range(span);
    } else if (is_device_work(span.kind) && words.device_of(span) == device.id) {
      const Time* launched = launches.find(span.link);
      cutter.add_work(span, launched ? std::optional{*launched} : std::nullopt);
    }
  });
  cutter.finish();
  return status;
}

}  // namespace

Result<CutSteps> cut_steps(const Reader& reader, const Vocabulary& words, const Totals& totals,
                           const DeviceTotals& device, const RequestWaits& waits, TimeRange window) {
  if (const RangeTotals* range = step_range(totals, device)) {
    CutSteps cut{.steps_in_each = divided_up(range->count, CutSteps::kMostEntries), .range_name = range->name};
    StepMaker maker{words, device, waits};
    const Status status = feed(RangeCutter{maker, words.catalog(), cut}, reader, words, device, window);
    if (!status) return status.error();
    if (!cut.steps.empty()) return cut;
  }

  const auto beats = sample_beats(reader, words, device, window);
  if (!beats) return beats.error();
  const auto rhythm = find_rhythm(*beats, words.catalog());
  if (!rhythm) return CutSteps{};
  const std::int64_t expected = 1 + device.launches / static_cast<std::int64_t>(rhythm->beats);
  CutSteps cut{.steps_in_each = divided_up(expected, CutSteps::kMostEntries), .are_whole_steps = rhythm->is_whole_step};
  StepMaker maker{words, device, waits};
  const Status status = feed(RhythmCutter{maker, words, *rhythm, cut}, reader, words, device, window);
  return status ? Result<CutSteps>{std::move(cut)} : status.error();
}

}  // namespace warpglass
