#include "sensors/counters/counter_holder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sensors/counters/pm_session.hpp"

namespace warpglass {
namespace {

constexpr Duration kListenPeriod = std::chrono::milliseconds{100};

class CounterHolder {
 public:
  CounterHolder(int rate_hz, CounterShare& share, Mailbox& mailbox, const StopSignal& stop)
      : own_rate_hz_(rate_hz), share_(share), mailbox_(mailbox), stop_(stop) {}

  Status run(const cupti::Api& api, std::size_t device) {
    for (bool has_sampled = false; !stop_.is_raised(); has_sampled = true) {
      share_.listen();
      lend();
      if (stop_.is_raised()) break;
      const int rate_hz = wanted_rate_hz();
      WallClockBridge clocks{read_clocks()};
      auto session = PmSession::start(api, device, rate_hz);
      if (!session) return has_sampled ? session.error().while_doing(kInMidRun) : session.error();
      if (const Status polled = poll(*session, rate_hz, clocks); !polled) return polled.error().while_doing(kInMidRun);
    }
    return {};
  }

 private:
  int wanted_rate_hz() const { return own_rate_hz_ == kAtRest ? share_.wanted_rate_hz() : own_rate_hz_; }

  // A lower rate waits until the last watcher has gone, since every change leaves a gap.
  bool must_end_session(int rate_hz) const {
    const int wanted = wanted_rate_hz();
    return share_.borrower_pid() || wanted > rate_hz || (wanted == kAtRest && rate_hz != kAtRest);
  }

  void pass_on(std::vector<Message> messages) {
    share_.publish(messages);
    for (Message& message : messages) mailbox_.post(std::move(message));
  }

  void lend() {
    const auto borrower = share_.borrower_pid();
    if (!borrower) return;
    pass_on({Method{.why = fmt::format("the counters are lent to process {}", *borrower)}});
    while (share_.borrower_pid()) {
      share_.confirm_loans();
      share_.admit_watchers();
      if (!stop_.sleep_until(now() + kListenPeriod)) return;
      share_.listen();
    }
  }

  void introduce(const PmSession& session) {
    const SamplingPlan& plan = session.plan();
    const char* about = plan.trigger == cupti::Trigger::clock_cycles ? "about " : "";
    std::vector<Message> messages{Method{.name = fmt::format("CUPTI PM sampling at {}{} Hz", about, plan.rate_hz),
                                         .longest_pause = plan.sample_period / 2}};
    for (const Sensor sensor : session.metrics().missing())
      messages.emplace_back(Absence{sensor, "this GPU cannot count it, or not together with the others"});
    pass_on(std::move(messages));
  }

  Status collect(PmSession& session) {
    Mailbox collected;
    Status status = session.collect(collected);
    pass_on(collected.take());
    return status;
  }

  Status poll(PmSession& session, int rate_hz, WallClockBridge& clocks) {
    introduce(session);
    const Duration period = session.plan().poll_period;
    for (Time due = now() + period; !must_end_session(rate_hz); share_.listen()) {
      // Whether a running session's stamps follow a step of the wall clock is not documented. A new one's do.
      if (clocks.observe(read_clocks())) break;
      share_.admit_watchers();
      if (!stop_.sleep_until(std::min(due, now() + kListenPeriod))) break;
      if (now() < due) continue;
      if (Status collected = collect(session); !collected) return collected;
      due = std::max(due + period, now());
    }
    // The session is over anyway, so a failure only ends its coverage a poll early.
    static_cast<void>(collect(session));
    return {};
  }

  int own_rate_hz_;
  CounterShare& share_;
  Mailbox& mailbox_;
  const StopSignal& stop_;
};

}  // namespace

Status hold_counters(const cupti::Api& api, std::size_t device, int rate_hz, CounterShare& share, Mailbox& mailbox,
                     const StopSignal& stop) {
  return CounterHolder{rate_hz, share, mailbox, stop}.run(api, device);
}

}  // namespace warpglass
