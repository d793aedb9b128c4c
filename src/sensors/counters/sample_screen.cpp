#include "sensors/counters/sample_screen.hpp"

namespace warpglass {
namespace {

// How far the GPU's idea of the wall clock may be from ours.
constexpr Duration kClockSlack = std::chrono::seconds{1};

}  // namespace

void SampleScreen::begin_batch(ClockPair clocks) {
  bridge_.observe(clocks);
  batch_time_ = clocks.time;
}

void SampleScreen::post(std::uint64_t start_ns, std::uint64_t end_ns, const SensorValues& values, Mailbox& mailbox) {
  const auto range = range_of(start_ns, end_ns);
  if (!range) {
    mailbox.post(Problem{ProblemKind::discarded_samples, 1, "counter samples of no length or with stale timestamps"});
    return;
  }
  last_end_ = range->end;
  if (is_possible(values)) {
    mailbox.post(Reading{*range, values});
    return;
  }
  // About one in 500 is torn. That is no sign of falling behind, so it leaves no gap in the coverage.
  mailbox.post(Reading{*range});
  mailbox.post(Problem{ProblemKind::discarded_samples, 1, "torn counter samples, whose values contradict each other"});
}

std::optional<TimeRange> SampleScreen::range_of(std::uint64_t start_ns, std::uint64_t end_ns) const {
  if (end_ns <= start_ns || end_ns > static_cast<std::uint64_t>(kMaxNanoseconds)) return std::nullopt;
  const Time end = bridge_.to_time(wall_time_at(static_cast<std::int64_t>(end_ns)));
  const Time start = end - Duration{end_ns - start_ns};
  if (end <= last_end_ || end > batch_time_ + kClockSlack || start < started_ - kClockSlack) return std::nullopt;
  return TimeRange{start, end};
}

}  // namespace warpglass
