#include "capture/trace_schedule.hpp"

#include <algorithm>

#include "base/tracing_cost.hpp"

namespace warpglass {

bool TraceSchedule::should_trace(Time time, std::int64_t launches, std::size_t processes) {
  if (time >= window_start_ + kWindow) {
    const std::int64_t each =
        (launches - launches_before_) / std::max<std::int64_t>(static_cast<std::int64_t>(processes), 1);
    const auto affordable_period = std::chrono::duration_cast<Duration>(each * kMostCostOfLaunch / allowed_share_);
    window_start_ = std::max(time, window_start_ + affordable_period);
    launches_before_ = launches;
  }
  return time >= window_start_;
}

}  // namespace warpglass
