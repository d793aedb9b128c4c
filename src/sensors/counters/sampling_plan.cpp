#include "sensors/counters/sampling_plan.hpp"

#include <algorithm>

#include "base/numbers.hpp"

namespace warpglass {
namespace {

// A poll has a fixed cost of milliseconds, and each place in the image, used or not, costs 30 KB and time to decode.
constexpr Duration kLongestPoll = std::chrono::milliseconds{100};
constexpr std::int64_t kMostSamplesPerPoll = 200;
// At a slower rate, an SM's count of active warps in one sample could pass 32 bits.
constexpr int kRestingRateHz = 50;
constexpr Duration kRestingPoll = std::chrono::seconds{1};
// An image that fills loses samples, so it has room for a poll that comes late.
constexpr std::int64_t kPollsPerImage = 3;
constexpr std::int64_t kSpareSamples = 8;
constexpr std::size_t kBufferBytesPerKilohertz = 8 << 20;
// The clock that the cycle trigger counts moves with the load, so the rate is only near the one asked for.
constexpr std::int64_t kNominalClockHz = 1'400'000'000;

bool has_time_trigger(std::string_view chip) { return !chip.starts_with("TU") && chip != "GA100"; }

}  // namespace

SamplingPlan plan_sampling(std::string_view chip, int rate_hz) {
  const bool is_at_rest = rate_hz == kAtRest;
  if (is_at_rest) rate_hz = kRestingRateHz;
  const Duration period = Duration{std::chrono::seconds{1}} / rate_hz;
  const Duration poll_period = is_at_rest ? kRestingPoll : std::min(kLongestPoll, period * kMostSamplesPerPoll);
  const bool timed = has_time_trigger(chip);
  return {.rate_hz = rate_hz,
          .trigger = timed ? cupti::Trigger::nanoseconds : cupti::Trigger::clock_cycles,
          .interval = static_cast<std::uint64_t>(timed ? period.count() : kNominalClockHz / rate_hz),
          .sample_period = period,
          .poll_period = poll_period,
          .image_samples = static_cast<std::uint32_t>(poll_period / period * kPollsPerImage + kSpareSamples),
          .hardware_buffer_bytes = kBufferBytesPerKilohertz * divided_up(rate_hz, 1000)};
}

}  // namespace warpglass
