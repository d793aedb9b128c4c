#include "engine/watch/standing_tracer.hpp"

#include "analysis/call_errors.hpp"
#include "base/proc.hpp"
#include "capture/receiver.hpp"
#include "capture/trace_schedule.hpp"
#include "engine/debug/debugger.hpp"
#include "engine/live/live_tap.hpp"
#include "engine/watch/recent_rows.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;

constexpr Duration kPollInterval = 50ms;
constexpr Duration kTidyInterval = 1s;
constexpr Duration kWakeInterval = 2s;
// Most rows have arrived by then.
constexpr Duration kCoverageLag = 250ms;
constexpr std::size_t kMostCatalogRows = 50'000;
constexpr std::size_t kMostCatalogText = 16 << 20;
constexpr std::size_t kMostGenerations = 3;

}  // namespace

class StandingTracer::Generation final : public RecentRows, CaptureObserver {
 public:
  Generation(wire::Listener listener, double overhead_pct, ProgramStats& stats, debug::Debugger& debugger,
             LiveOutlet* outlet)
      : stats_(stats), schedule_(now(), overhead_pct / 100), tap_(*this, outlet), debug_tap_(debugger, tap_) {
    receiver_.emplace(std::move(listener), debug_tap_, directory_, static_cast<CaptureObserver&>(*this));
    debug_tap_.use(*receiver_);
  }

  using RecentRows::add;
  void add(const Span& span) override {
    RecentRows::add(span);
    if (is_device_work(span.kind)) ++launches_[catalog().tracks[span.track].process];
    if (span.kind == SpanKind::kernel) {
      KernelTimes*& times = times_[{span.track, span.name}];
      if (!times) times = &stats_.times_of(command_of(span), catalog().text(span.name));
      times->add(span.duration, time_);
    } else if (span.kind == SpanKind::call && is_failed_call(span.status)) {
      stats_.add_failure(command_of(span), catalog().text(span.name), span.status, time_);
    }
  }

  bool is_open() const { return receiver_.has_value(); }
  std::size_t connections() const { return receiver_ ? receiver_->connection_count() : 0; }

  // Gives whether there may be more already.
  bool poll(Time time, Duration since_last) {
    time_ = time;
    if (connections() > 0) last_used_ = time;
    if (connections() > 0 && is_tracing_) stats_.traced += since_last;
    is_tracing_ = schedule_.should_trace(time, launches_of_busiest(), 1);
    receiver_->set_mode(is_tracing_ ? wire::Mode::tracing : wire::Mode::paused);
    const bool has_more = receiver_->poll();
    if (stacks_) stacks_->drain();
    tap_.publish();
    return has_more;
  }

  // Gives whether any was there to wake.
  bool wake_tracers() const {
    bool has_any = false;
    for (const std::int64_t pid : all_pids())
      has_any |= !receiver_->is_connected(pid) && wire::ring_doorbell(pid, receiver_->address());
    return has_any;
  }

  // Moving a held program's tracer would let it go.
  void tidy(Time time, Duration kept, bool may_close) {
    times_.clear();
    if (receiver_) receiver_->extend_coverage(time - kCoverageLag);
    if (receiver_ && may_close && is_full()) close();
    stats_.dropped_events += catalog().count_of(ProblemKind::dropped);
    tap_.publish_all();
    advance(time, kept);
    tap_.publish();  // so that it sees that the problems were taken out
  }

  bool has_rows_after(Time time) { return !catalog().processes.empty() && last_used_ >= time; }
  bool is_spent(Time oldest) { return !catalog().processes.empty() && connections() == 0 && last_used_ < oldest; }

 private:
  void on_process(ProcessId process) override {
    last_used_ = time_;
    if (!stacks_) {
      stacks_.emplace(debug_tap_, StackOptions{.starts_paused = true},
                      [this](ProcessId owner, std::int64_t tid) { return directory_.thread(owner, tid); });
      debug_tap_.use(*stacks_);
    }
    stacks_->watch_process(process);
  }
  void on_calling_thread(ProcessId process, std::int64_t tid) override { stacks_->prefer_thread(process, tid); }
  void on_device_in_use(DeviceId, const std::string&) override {}

  void close() {
    receiver_->finish();
    debug_tap_.let_go();
    receiver_.reset();
    stacks_.reset();
  }

  std::string_view command_of(const Span& span) {
    return catalog().processes[catalog().tracks[span.track].process].command;
  }

  // The programs have nothing to do with each other, so a mean would let a busy one hide among the idle.
  std::int64_t launches_of_busiest() {
    std::int64_t most = 0;
    for (const auto& [process, count] : std::exchange(launches_, {})) most = std::max(most, count);
    return busiest_launches_ += most;
  }

  bool is_full() {
    std::size_t rows = 0;
    for_each_table(catalog(), [&](const char*, const auto& table) { rows += table.id_limit(); });
    for (; names_counted_ < catalog().names.id_limit(); ++names_counted_)
      text_bytes_ += catalog().text(static_cast<NameId>(names_counted_)).size();
    return rows > kMostCatalogRows || text_bytes_ > kMostCatalogText;
  }

  ProgramStats& stats_;
  TraceSchedule schedule_;
  LiveTap tap_;
  debug::Tap debug_tap_;
  ProcessDirectory directory_{catalog()};
  std::optional<Receiver> receiver_;
  std::optional<StackSampler> stacks_;  // from the first program on; it samples only what the debugger asks for
  std::map<std::pair<TrackId, NameId>, KernelTimes*> times_;  // until the next tidying, which may free them
  std::map<ProcessId, std::int64_t> launches_;                // since the last poll
  std::int64_t busiest_launches_ = 0;
  bool is_tracing_ = false;
  Time time_;
  Time last_used_;
  std::size_t names_counted_ = 0;
  std::size_t text_bytes_ = 0;
};

StandingTracer::StandingTracer(double overhead_pct, Duration kept, debug::Debugger& debugger, LiveOutlet* outlet)
    : overhead_pct_(overhead_pct), kept_(kept), debugger_(debugger), outlet_(outlet) {}
StandingTracer::~StandingTracer() = default;

void StandingTracer::tidy(Time time) {
  for (const auto& generation : generations_) generation->tidy(time, kept_, !debugger_.is_holding());
  stats_.forget_unused(time);
  generations_.remove_if([&](const auto& generation) { return generation->is_spent(time - kept_); });
  if (!generations_.empty() && generations_.back()->is_open()) return;
  if (auto listener = wire::Listener::open(wire::Tenure::standing))
    generations_.push_back(
        std::make_unique<Generation>(std::move(*listener), overhead_pct_, stats_, debugger_, outlet_));
  if (generations_.size() > kMostGenerations) generations_.pop_front();
}

Duration StandingTracer::step() {
  const Time time = now();
  if (time >= next_tidy_) {
    next_tidy_ = time + kTidyInterval - kPollInterval;
    tidy(time);
  }
  if (generations_.empty() || !generations_.back()->is_open()) return kTidyInterval;
  Generation& current = *generations_.back();
  const bool has_more = current.poll(time, time - std::exchange(last_step_, time));
  stats_.processes = current.connections();
  if (time >= next_wake_) {
    next_wake_ = time + kWakeInterval - kPollInterval;
    expects_callers_ = current.wake_tracers();
  }
  if (has_more) return {};
  return stats_.processes > 0 || expects_callers_ ? kPollInterval : kTidyInterval;
}

Status StandingTracer::add_excerpts(TimeRange range, std::vector<Recording>& excerpts) const {
  for (const auto& generation : generations_) {
    if (!generation->has_rows_after(range.start)) continue;
    auto excerpt = generation->excerpt(range);
    if (!excerpt) return excerpt.error();
    excerpts.push_back(std::move(*excerpt));
  }
  return {};
}

}  // namespace warpglass
