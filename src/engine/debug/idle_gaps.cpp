#include "engine/debug/idle_gaps.hpp"

#include <algorithm>

namespace warpglass::debug {

void IdleGaps::pair_up(const Span& span, bool is_launch) {
  if (!is_set(span.link)) return;
  const auto [half, is_new] = halves_.try_emplace(span.link, Half{span.start, is_launch});
  if (!is_new && half->second.is_launch != is_launch) halves_.erase(half);
}

void IdleGaps::add_launch(const Span& call) { pair_up(call, true); }

void IdleGaps::add_work(const Span& work, DeviceId device) {
  pair_up(work, false);
  work_.push_back({work.start, work.end(), device});
}

void IdleGaps::take(Time time, FunctionRef<void(DeviceId, TimeRange)> visit) {
  std::erase_if(halves_, [&](const auto& entry) { return time - entry.second.start > kLongestWait; });
  Time horizon = TimeRange{}.end;
  for (const auto& [link, half] : halves_) {
    if (half.is_launch) horizon = std::min(horizon, half.start);
  }
  // Work that is still to come starts after the horizon.
  const auto waiting = std::partition(work_.begin(), work_.end(), [&](const Work& w) { return w.start <= horizon; });
  std::sort(work_.begin(), waiting, [](const Work& a, const Work& b) { return a.start < b.start; });
  for (auto work = work_.begin(); work != waiting; ++work) {
    Time& busy_until = busy_until_.try_emplace(work->device, work->start).first->second;
    if (work->start > busy_until) visit(work->device, {busy_until, work->start});
    busy_until = std::max(busy_until, work->end);
  }
  work_.erase(work_.begin(), waiting);
}

}  // namespace warpglass::debug
