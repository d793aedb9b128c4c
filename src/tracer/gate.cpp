#include "tracer/gate.hpp"

#include <thread>

#include "tracer/ending_signals.hpp"
#include "tracer/quiet_visit.hpp"
#include "tracer/session.hpp"

namespace warpglass::tracer {

void Gate::obey(wire::Hold hold) {
  if (is_shut() && has_ending_signal_come()) open(true);
  if (std::exchange(obeyed_round_, hold.round) == hold.round) return;
  if (hold.round == 0) return open(false);
  if (!is_shut()) watch_ending_signals();
  passes_ = hold.passes;
  round_ = hold.round;
}

void Gate::open(bool is_by_signal) {
  if (!is_shut()) return;
  // Held, the producer keeps a thread's report from coming after this one.
  auto batch = producer_.batch();
  batch.essential(wire::Released{nanoseconds(now()), is_by_signal});
  round_ = 0;
  reported_round_ = 0;
  reported_thread_ = 0;
  stop_watching_ending_signals();
}

bool Gate::takes_pass(std::uint32_t thread) {
  if (const std::uint32_t first = reported_thread_; first != 0 && first != thread) return false;
  for (std::uint32_t left = passes_; left > 0;) {
    if (!passes_.compare_exchange_weak(left, left - 1)) continue;
    reported_thread_ = 0;
    return true;
  }
  return false;
}

void Gate::wait(std::string_view call, std::string_view name, FunctionRef<bool()> has_recorder) {
  constexpr Duration kPause = std::chrono::milliseconds{5};
  const QuietVisit visit;
  const std::uint32_t thread = thread_id();
  for (; is_shut() && !has_ending_signal_come() && has_recorder(); std::this_thread::sleep_for(kPause)) {
    const std::uint32_t round = round_;
    if (takes_pass(thread)) break;
    if (passes_ > 0 || round <= reported_round_) continue;
    auto batch = producer_.batch();
    if (round != round_ || reported_round_.exchange(round) == round) continue;
    reported_thread_ = thread;
    batch.essential(wire::Held{nanoseconds(now()), round, thread},
                    name.empty() ? std::string(call) : std::string(call).append(" ").append(name));
  }
}

}  // namespace warpglass::tracer
