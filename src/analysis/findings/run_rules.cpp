// The rules that need no trace, or look beyond the steps.

#include <fmt/core.h>

#include <cmath>

#include "analysis/findings/rules.hpp"
#include "base/units.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;

constexpr Duration kFarOffExhaustion = 24h * 30;
// The bits of a slowdown that protects the card. A power cap under load is its ordinary ceiling.
constexpr std::array<std::size_t, 4> kSlowdownBits{3, 5, 6, 7};
constexpr double kLeastThrottledShare = 0.2;
constexpr double kMostlyThrottled = 0.8;
constexpr double kLeastSwingWatts = 50;
constexpr double kLeastSwingShare = 0.25;  // of the power at the top of the swing
// An interpreter and its imports alone take several seconds, before the first call to a driver.
constexpr Duration kSlowFromLaunch = 15s;
constexpr Duration kSlowFromFirstCall = 5s;
constexpr double kNotableCallShare = 0.1;  // of the start-up

constexpr double kLeastActivity = 0.02;  // below which a device is simply not in use
constexpr double kMostBusyWhenStalled = 0.85;
constexpr double kFewSms = 0.4;
constexpr double kBusyFp32 = 0.4;
constexpr double kIdleTensorCores = 0.01;
constexpr double kDivergentThreads = 24;
constexpr double kBusyIssue = 0.4;

std::optional<double> mean_of(const Judged& judged, Sensor sensor) {
  const SeriesTotals* reading = find_reading(judged.readings, judged.device, sensor);
  return reading ? reading->mean : std::nullopt;
}

std::optional<double> share_of(const Judged& judged, Sensor sensor) {
  const auto percent = mean_of(judged, sensor);
  return percent ? std::optional{std::clamp(*percent / 100, 0.0, 1.0)} : std::nullopt;
}

// With the busy share of the time made so many times faster.
double speedup_of(double busy, double faster) { return 1 / (1 - busy + busy / faster); }

std::string rough_duration(Duration duration) {
  if (duration >= 48h) return fmt::format("{:.0f} days", seconds(duration) / 86400);
  if (duration >= 2h) return fmt::format("{:.0f} hours", seconds(duration) / 3600);
  return duration >= 2min ? fmt::format("{:.0f} minutes", seconds(duration) / 60) : format_duration(duration);
}

std::string bytes_of(double bytes) {
  return format_bytes(std::llround(std::clamp(bytes, 0.0, static_cast<double>(kMaxNanoseconds))));
}

Finding sampled_stall(const Facts& facts, double busy) {
  Finding finding{.cause = Cause::host_stall, .speedup = 1 / busy};
  if (facts.hot_place) finding.where = facts.hot_place->where;
  finding.summary = fmt::format("The GPU had no work for {} of the time.", whole_percent(1 - busy));
  if (facts.hot_place) {
    finding.evidence.push_back(fmt::format("the host was running {} in {} of its samples",
                                           describe(facts.hot_place->where), whole_percent(facts.hot_place->share)));
  }
  finding.advice =
      "Overlap the host's work with the GPU's. Trace the program with `warpglass run` to see what each gap waits for.";
  return finding;
}

void add_counter_findings(const Judged& judged, double busy, std::vector<Finding>& findings) {
  const auto while_busy = [&](Sensor sensor) {
    const auto share = share_of(judged, sensor);
    return share ? std::optional{std::min(*share / busy, 1.0)} : std::nullopt;
  };
  if (const auto sms = while_busy(Sensor::sm_active); sms && *sms < kFewSms) {
    findings.push_back({.cause = Cause::small_grid,
                        .speedup = speedup_of(busy, 1 / std::max(*sms, kLeastActivity)),
                        .summary = fmt::format("While kernels ran, only {} of the SMs had work.", whole_percent(*sms)),
                        .advice = "Launch more blocks, or use a larger batch."});
  }
  const auto tensor = while_busy(Sensor::tensor_active);
  if (const auto fp32 = while_busy(Sensor::fp32_active);
      fp32 && tensor && *fp32 >= kBusyFp32 && *tensor < kIdleTensorCores) {
    findings.push_back(
        {.cause = Cause::tensor_cores_unused,
         .summary = fmt::format("The FP32 pipe was {} busy while the tensor cores did nothing.", whole_percent(*fp32)),
         .advice = "If this is matrix products, allow TF32 or use bf16."});
  }
  const double warps = mean_of(judged, Sensor::warp_instructions).value_or(0);
  const double threads = mean_of(judged, Sensor::thread_instructions).value_or(0);
  if (warps > 0 && threads >= warps && threads / warps < kDivergentThreads &&
      while_busy(Sensor::issue_active) >= kBusyIssue) {
    findings.push_back(
        {.cause = Cause::divergence,
         .speedup = speedup_of(busy, kWarpSize * warps / threads),
         .summary = fmt::format("On average {:.1f} of a warp's 32 threads were active.", threads / warps),
         .advice = "Arrange the data so that the threads of a warp take the same branches."});
  }
}

}  // namespace

std::optional<Finding> memory_growth(const Facts& facts) {
  if (!facts.growth || !facts.judged) return std::nullopt;
  const MemoryGrowth& growth = *facts.growth;
  const auto left = growth.time_to_exhaustion();
  if (left > kFarOffExhaustion) return std::nullopt;

  Finding finding{.cause = Cause::memory_growth, .where = growth.where, .device = facts.judged->device};
  finding.summary = fmt::format("GPU memory grows by {}{}.",
                                growth.bytes_per_step ? bytes_of(*growth.bytes_per_step) + " a step"
                                                      : bytes_of(growth.bytes_per_second) + " a second",
                                left ? ", and will run out in about " + rough_duration(*left) : "");
  finding.evidence.push_back(fmt::format("it rose by {} in {}, to {}{}", format_bytes(growth.grown_bytes),
                                         format_duration(facts.judged->range.length()), format_bytes(growth.held_bytes),
                                         growth.capacity_bytes ? " of " + format_bytes(*growth.capacity_bytes) : ""));
  if (!growth.kind)
    finding.evidence.emplace_back("this is the whole device's memory, so another program may be the cause");
  if (growth.where) finding.evidence.emplace_back("the place is that of the stacks sampled nearest to the allocations");
  finding.advice =
      "Look for something that each step adds to and nothing clears: a list of tensors, a loss summed without "
      ".detach(), a cache, or a buffer that is never freed.";
  return finding;
}

std::optional<Finding> throttled(const Facts& facts) {
  if (!facts.judged) return std::nullopt;
  const Judged& judged = *facts.judged;
  const SeriesTotals* reasons = find_reading(judged.readings, judged.device, Sensor::throttle_reasons);
  if (!reasons) return std::nullopt;
  // The last of equals, since "hardware slowdown" comes with the bit that says which.
  const std::size_t bit =
      *std::max_element(kSlowdownBits.rbegin(), kSlowdownBits.rend(),
                        [&](std::size_t a, std::size_t b) { return reasons->bit_shares[a] < reasons->bit_shares[b]; });
  const double share = reasons->bit_shares[bit];
  if (share < kLeastThrottledShare) return std::nullopt;

  Finding finding{.cause = Cause::throttled, .device = judged.device};
  finding.summary = fmt::format("The GPU's clocks were held down by {} for {} of the time.", kThrottleReasons[bit],
                                whole_percent(share));
  const SeriesTotals* whole_run = find_reading(facts.totals.sources, judged.device, Sensor::sm_clock);
  const double clock = mean_of(judged, Sensor::sm_clock).value_or(0);
  if (whole_run && clock > 0) {
    const double best = whole_run->max.value_or(clock);
    const double busy = judged.wall() > Duration{} ? fraction(judged.time.compute, judged.wall())
                                                   : sampled_busy_share(judged).value_or(1);
    finding.evidence.push_back(
        fmt::format("the SM clock averaged {:.0f} MHz; the highest seen was {:.0f} MHz", clock, best));
    if (speedup_of(busy, best / clock) >= kLeastSpeedup) finding.speedup = speedup_of(busy, best / clock);
    // A card that was throttled from start to end never showed what it can do.
    const SeriesTotals* all_reasons = find_reading(facts.totals.sources, judged.device, Sensor::throttle_reasons);
    if (!finding.speedup && (best / clock >= kLeastSpeedup || all_reasons->bit_shares[bit] < kMostlyThrottled))
      return std::nullopt;
  }
  if (const auto heat = mean_of(judged, Sensor::temperature))
    finding.evidence.push_back(fmt::format("it ran at {:.0f} C", *heat));
  finding.advice = "Check the card's cooling and its power supply, or move the job to another GPU.";
  return finding;
}

std::optional<Finding> power_oscillation(const Facts& facts) {
  if (!facts.power_oscillation || !facts.judged) return std::nullopt;
  const Oscillation& power = *facts.power_oscillation;
  const double swing = power.high - power.low;
  if (swing < kLeastSwingWatts || swing < kLeastSwingShare * power.high) return std::nullopt;

  Finding finding{.cause = Cause::power_oscillation, .device = facts.judged->device, .example = power.example};
  finding.summary = fmt::format("The GPU's power swings by {:.0f} W at {:.3g} Hz.", swing, power.frequency_hz);
  finding.evidence.push_back(fmt::format("it went between {:.0f} W and {:.0f} W every {}, for {:.0f} cycles", power.low,
                                         power.high, format_duration(power.period()), power.cycles));
  if (facts.steps && std::abs(fraction(facts.steps->times.median, power.period()) - 1) < 0.1)
    finding.evidence.emplace_back("that is once in each step");
  finding.advice =
      "This costs no speed, but many GPUs that swing in step strain power supplies and the grid. Fill the lulls by "
      "overlapping loading and communication with compute, or lower the peaks with a power limit.";
  return finding;
}

std::optional<Finding> slow_start(const Facts& facts) {
  if (!facts.judged || !facts.totals.extent || facts.window) return std::nullopt;
  const DeviceTotals& device = *facts.totals.device(facts.judged->device);
  const TimeRange start_up{facts.totals.extent->start, facts.judged->range.start};
  // Work may have begun unseen while the tracer was off.
  if (!device.extent || device.coverage.blind.within(start_up) > Duration{}) return std::nullopt;
  // With no steps, the part that is judged begins with the first work, and libraries go on loading within it.
  const IdleFacts* idle = facts.steps ? nullptr : facts.idle_on(device.id);
  const Duration later_loading = idle ? idle->idle[IdleCause::code_loading].time : Duration{};
  const Duration lost = start_up.length() - facts.awaiting_first_request + later_loading;
  const Duration before_driver = facts.first_call.value_or(start_up.end) - start_up.start;
  const Duration warming =
      facts.steps ? scaled(facts.steps->times.median, static_cast<double>(facts.steps->warm_up)) : Duration{};
  if (lost - warming < kSlowFromLaunch && lost - warming - before_driver < kSlowFromFirstCall) return std::nullopt;
  const Duration whole = facts.totals.extent->length();
  const double speedup = fraction(whole, whole - lost + warming);
  if (speedup < kLeastSpeedup) return std::nullopt;

  Finding finding{.cause = Cause::slow_start, .speedup = speedup, .device = device.id, .example = start_up};
  finding.summary = fmt::format("Starting up took {}, which is {} of this run.", format_duration(lost),
                                whole_percent(fraction(lost, whole)));
  finding.evidence = {
      fmt::format("{} passed before the first call to the GPU's driver", format_duration(before_driver))};
  if (const Duration loading = facts.loading + later_loading; loading > Duration{})
    finding.evidence.push_back("loading and compiling code took " + format_duration(loading));
  if (const StartUpCall& call = facts.longest_start_up_call; fraction(call.duration, lost) >= kNotableCallShare)
    finding.evidence.push_back(fmt::format("one call of {} took {}", call.name, format_duration(call.duration)));
  finding.advice =
      "This is paid once, so it matters for short runs only. Cache compiled kernels, build for this GPU so that no PTX "
      "is compiled at run time, and load data and weights in parallel.";
  return finding;
}

std::optional<double> sampled_busy_share(const Judged& judged) {
  constexpr std::array kBestFirst{Sensor::engine_active, Sensor::busy, Sensor::sm_active_max, Sensor::sm_active};
  const auto covered = [&](Sensor sensor) {
    const SeriesTotals* reading = find_reading(judged.readings, judged.device, sensor);
    return reading ? reading->covered : Duration{};
  };
  Duration longest{};
  for (const Sensor sensor : kBestFirst) longest = std::max(longest, covered(sensor));
  // One source may give a few samples before another takes over.
  for (const Sensor sensor : kBestFirst) {
    if (const auto share = share_of(judged, sensor); share && covered(sensor) >= longest / 2) return share;
  }
  return std::nullopt;
}

std::vector<Finding> untraced_findings(const Facts& facts) {
  std::vector<Finding> findings;
  const double busy = facts.judged ? sampled_busy_share(*facts.judged).value_or(0) : 0;
  if (!facts.judged || busy < kLeastActivity) return findings;
  if (busy <= kMostBusyWhenStalled) findings.push_back(sampled_stall(facts, busy));
  add_counter_findings(*facts.judged, busy, findings);
  std::erase_if(findings, [](const Finding& finding) { return finding.speedup && *finding.speedup < kLeastSpeedup; });
  for (Finding& finding : findings) {
    finding.device = facts.judged->device;
    finding.evidence.emplace_back(
        "there is no trace: this is from samples of the whole device, whatever programs use it");
  }
  return findings;
}

}  // namespace warpglass
