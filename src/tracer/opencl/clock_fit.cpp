#include "tracer/opencl/clock_fit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace warpglass::tracer {
namespace {

constexpr Duration kShortestBaseline = std::chrono::seconds{1};
// Crystals differ by tens of parts in a million, and NTP slews by 500 at most. More is a step, not a drift.
constexpr double kLargestDrift = 1e-3;

}  // namespace

void ClockFit::observe(DeviceTime queued, TimeRange call) {
  // Drivers stamp early in the call, so the first guess is its start.
  const Anchor anchor{queued, latest_ ? std::clamp(to_host(queued), call.start, call.end) : call.start};
  if (!std::exchange(latest_, anchor)) baseline_ = anchor;
  const Duration elapsed = anchor.device - baseline_.device;
  if (elapsed < kShortestBaseline) return;
  const double drift = fraction(anchor.host - baseline_.host - elapsed, elapsed);
  if (std::abs(drift) <= kLargestDrift) drift_ = drift;
  baseline_ = anchor;
}

Time ClockFit::to_host(DeviceTime time) const {
  const Anchor anchor = latest_.value_or(Anchor{});
  const Duration elapsed = time - anchor.device;
  return anchor.host + elapsed + Duration{std::llround(static_cast<double>(elapsed.count()) * drift_)};
}

}  // namespace warpglass::tracer
