#include "cli/top/live.hpp"

#include <algorithm>
#include <thread>

#include "base/proc.hpp"
#include "sensors/counters/counter_source.hpp"

namespace warpglass::top {
namespace {

// Health needs a look this often, whatever the interval.
constexpr Duration kLongestPeriod = std::chrono::seconds{1};
constexpr Duration kLongestRedraw = std::chrono::milliseconds{250};

MonitorOptions monitor_options(Duration interval, bool uses_counters) {
  MonitorOptions options{.period = std::min(interval, kLongestPeriod)};
  if (!uses_counters) return options;
  options.counters = [](const Gpu& gpu, Mailbox& mailbox, const StopSignal& stop) {
    // So that a recording beside us still gets the rate that it asks for.
    CounterOptions counters;
    counters.is_standing = true;
    sample_counters(gpu, counters, CuptiHint{}, mailbox, stop);
  };
  return options;
}

}  // namespace

LiveFeed::LiveFeed(Duration interval, bool uses_counters)
    : monitor_(monitor_options(interval, uses_counters)), model_{.host = host_name(), .history = History{interval}} {}

Duration LiveFeed::advance(Time) {
  Moment moment{.machine = monitor_.snapshot(), .wall = wall_now()};
  moment.health = judge_.judge(moment.machine);
  moment.elapsed = moment.machine.time - start_;
  model_.history.add(moment.machine);
  if (!model_.is_paused) model_.now = std::move(moment);
  // Twice in a step, so that a late wake-up leaves no gap.
  return std::min(model_.history.step() / 2, kLongestRedraw);
}

void LiveFeed::act(Action action) {
  if (action == Action::pause) model_.is_paused = !model_.is_paused;
}

void LiveFeed::settle() {
  // A little longer, so that the snapshot says who has not answered.
  monitor_.wait_for_rounds(2, start_ + kLongestSurvey + kLongestRedraw);
  start_ = now();
  advance(start_);
}

void LiveFeed::follow(FunctionRef<bool(const Moment&)> visit) {
  const Duration interval = model_.history.step();
  settle();
  while (visit(model_.now)) {
    const Time due = start_ + interval * ((now() - start_) / interval + 1);
    do {
      std::this_thread::sleep_for(std::min(due - now(), kLongestPeriod));
      advance(now());
    } while (model_.now.machine.time < due);
  }
}

}  // namespace warpglass::top
