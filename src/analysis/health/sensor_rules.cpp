#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/health/rules.hpp"
#include "base/units.hpp"

namespace warpglass::health {
namespace {

using namespace std::chrono_literals;
using enum HealthStatus;
using enum Sensor;
using Verdict = std::optional<Symptom>;

constexpr double kAssumedSlowdownDegrees = 105;
// DCGM's limits.
constexpr double kMostRetiredPages = 63;
constexpr double kMostRemappedRows = 512;
constexpr double kMostNvLinkErrorsPerSecond = 100;
constexpr double kReplaysPerMinuteForEachGigatransfer = 0.06;

constexpr double kMostCorrectedErrorsPerMinute = 60;
constexpr Duration kLongestHardwareSlowdown = 30s;
constexpr double kMostSecondsSlowedForHeat = 10;
constexpr double kMostDegreesOverUsual = 12;
// Cards at the back of a server run 15 degrees or so above those at the front.
constexpr double kMostDegreesOverTwins = 20;
constexpr double kLeastShareOfTwinsClock = 0.75;
constexpr double kLikePowerShare = 0.15;
constexpr Duration kShortestAnomaly = 30s;

constexpr const char* kCheckCooling = "Check the fans, the airflow and the room's temperature";
constexpr const char* kCheckSlot = "Check that the slot has all its lanes, then reseat the card and its riser";

std::string told(const Rise& rise, std::string_view what) {
  return fmt::format("{} {} in the last {}", format_count(std::llround(rise.amount)), what, format_duration(rise.span));
}

// A burst is spread over at least a minute.
double per_minute(const Rise& rise) { return rise.amount / std::max(fraction(rise.span, 1min), 1.0); }

Verdict too_hot(const Facts& facts) {
  const auto margin = thermal_margin_of(facts);
  if (!margin || *margin >= kLeastThermalMargin) return std::nullopt;
  // Processors boost up to their limit by design.
  const bool is_past = *margin <= 0 && facts[thermal_margin] && !facts.is_cpu();
  return Symptom{
      {"thermal-margin", is_past ? critical : warning,
       *margin <= 0 ? "It has reached its temperature limit"
                    : fmt::format("It is {} from its temperature limit", format_reading(thermal_margin, *margin)),
       facts.evidence({temperature, hotspot_temperature, memory_temperature, thermal_margin, fan_speed, fan}),
       kCheckCooling},
      Area::temperature};
}

Verdict slowed_for_heat(const Facts& facts) {
  const Rise slowed = facts.history.rise(thermal_throttle_time);
  if (!(throttle_bits(facts.device) & kThrottledForHeat) && slowed.amount < kMostSecondsSlowedForHeat)
    return std::nullopt;
  auto evidence = facts.evidence({temperature, sm_clock, sm_clock_max});
  if (slowed.amount >= 1) evidence.push_back(told(slowed, "s of it"));
  return Symptom{{"thermal-throttling", warning, "Its clocks are held down for heat", evidence, kCheckCooling},
                 Area::throttling};
}

// The bit also shows for an instant when the clocks change, so it is critical only when it lasts.
Verdict slowed_by_hardware(const Facts& facts) {
  const unsigned bits = throttle_bits(facts.device);
  const Rise slowed = facts.history.rise(hardware_throttle_time);
  if (!(bits & kHardwareSlowdown) && slowed.amount < 1) return std::nullopt;
  const bool lasts = facts.history.has_hardware_slowed_for(kLongestHardwareSlowdown) ||
                     slowed.amount >= fraction(kLongestHardwareSlowdown, 1s);
  auto evidence = facts.evidence({throttle_reasons, sm_clock, temperature, power});
  if (slowed.amount >= 1) evidence.push_back(told(slowed, "s of it"));
  return Symptom{
      {"hardware-slowdown", lasts ? critical : warning, "The hardware is cutting its clocks to protect it", evidence,
       bits & kThrottledByHardwareForHeat ? kCheckCooling
                                          : "Check the power supplies and their cables, and the cooling"},
      Area::throttling};
}

Verdict worn_memory(const Facts& facts) {
  const bool is_worn = facts[remap_failed] == 1 || facts[sram_worn] == 1 ||
                       facts[rows_remapped_uncorrected] >= kMostRemappedRows ||
                       (facts.device.identity.vendor == Vendor::nvidia && facts[retired_pages] >= kMostRetiredPages);
  if (!is_worn) return std::nullopt;
  return Symptom{
      {"memory-worn", critical, "Its memory has faults that cannot be repaired",
       facts.evidence({remap_failed, sram_worn, rows_remapped_uncorrected, retired_pages}), replace_action()},
      Area::errors};
}

Verdict pending_repair(const Facts& facts) {
  if (facts[remap_pending] != 1) return std::nullopt;
  return Symptom{{"remap-pending", warning, "Faulty memory waits for a reset to be taken out of use",
                  facts.evidence({remap_pending, rows_remapped_corrected, rows_remapped_uncorrected, retired_pages}),
                  reset_action(facts.device.identity)},
                 Area::errors};
}

Verdict uncorrected_errors(const Facts& facts) {
  if (facts[ecc_uncorrected].value_or(0) == 0) return std::nullopt;
  const bool is_recent = facts.history.rise(ecc_uncorrected).amount > 0;
  const bool is_settled = !is_recent && facts[remap_pending] != 1 && facts[remap_failed] != 1;
  auto evidence = facts.evidence({ecc_uncorrected, rows_remapped_uncorrected, retired_pages, remap_pending});
  if (is_settled && (facts[rows_remapped_uncorrected] > 0 || facts[retired_pages] > 0)) {
    return Symptom{{"ecc-uncorrected", healthy, "It had uncorrectable memory errors, and that memory is out of use",
                    evidence, "None"}};
  }
  return Symptom{{"ecc-uncorrected", is_settled && facts[Sensor::recovery_action] == 0 ? warning : critical,
                  "Its memory had errors that could not be corrected", evidence,
                  facts.is_cpu() ? "Find the module with ras-mc-ctl --errors, and replace it"
                                 : reset_action(facts.device.identity) + ". Distrust the results of what was running"},
                 Area::errors};
}

Verdict corrected_errors(const Facts& facts) {
  const Rise errors = facts.history.rise(ecc_corrected);
  if (per_minute(errors) <= kMostCorrectedErrorsPerMinute) return std::nullopt;
  return Symptom{{"ecc-corrected",
                  warning,
                  "Its memory needs correcting unusually often",
                  {told(errors, "corrected errors")},
                  "No data is harmed yet. Plan a memory test, since uncorrectable errors often follow"},
                 Area::errors};
}

// An idle link slows down to save power, so only one that was read under load is judged.
Verdict degraded_pcie(const Facts& facts) {
  const SensorReading& width = facts.device.readings[pcie_width];
  if (facts.device.identity.is_integrated || !width || !facts.history.has_been_loaded_since(width->time))
    return std::nullopt;
  const auto is_below = [&](Sensor now, Sensor most) { return facts[now] && facts[now] < facts[most]; };
  if (!is_below(pcie_width, pcie_width_max) && !is_below(pcie_generation, pcie_generation_max)) return std::nullopt;
  return Symptom{{"pcie-degraded", warning, "Its PCIe link is slower than it can be, under load",
                  facts.evidence({pcie_generation, pcie_generation_max, pcie_width, pcie_width_max, busy}),
                  kCheckSlot}};
}

Verdict pcie_errors(const Facts& facts) {
  if (facts[pcie_fatal] > 0) {
    return Symptom{{"pcie-errors", facts.history.rise(pcie_fatal).amount > 0 ? critical : warning,
                    "Its PCIe link has had fatal errors", facts.evidence({pcie_fatal, pcie_corrected}), kCheckSlot},
                   Area::errors};
  }
  const Rise replays = facts.history.rise(pcie_replays);
  const auto generation = static_cast<std::size_t>(facts[pcie_generation_max].value_or(4));
  const double gigatransfers = facts[pcie_width_max].value_or(16) * kPcieGigatransfers.at(generation - 1);
  const double allowed = std::ceil(gigatransfers * kReplaysPerMinuteForEachGigatransfer);
  if (per_minute(replays) <= allowed) return std::nullopt;
  return Symptom{{"pcie-errors",
                  warning,
                  "Its PCIe link has to repeat packets too often",
                  {told(replays, "replays"), fmt::format("Such a link may have {} a minute", allowed)},
                  kCheckSlot},
                 Area::errors};
}

// The median of the other devices of this model that are alike in what `is_alike` says, if there are two or more.
template <class Alike>
std::optional<double> among_twins(const Facts& facts, Sensor sensor, const Alike& is_alike) {
  std::vector<double> values;
  const DeviceIdentity& own = facts.device.identity;
  for (const DeviceSnapshot& other : facts.machine.devices) {
    if (&other == &facts.device || other.identity.name != own.name || other.identity.kind != own.kind) continue;
    if (const auto value = other.readings.value(sensor); value && is_alike(other.readings)) values.push_back(*value);
  }
  if (values.size() < 2) return std::nullopt;
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

// Links with nothing plugged in are down too, so the count alone says nothing.
Verdict nvlink_trouble(const Facts& facts) {
  const char* check = "Check the NVLink bridges or the baseboard, and the fabric manager's log";
  const auto up = facts[nvlinks_up];
  const double of_twins = among_twins(facts, nvlinks_up, [](const SensorReadings&) { return true; }).value_or(0);
  const double expected = std::max(facts.history.most_nvlinks_up(), up > 0 ? std::floor(of_twins) : 0);
  if (up && *up < expected) {
    return Symptom{{"nvlink-down",
                    warning,
                    fmt::format("{} of its NVLinks {} down", expected - *up, expected - *up == 1 ? "is" : "are"),
                    {fmt::format("{} are up, against {} before or on its twins", *up, expected)},
                    check},
                   Area::errors};
  }
  const Rise errors = facts.history.rise(nvlink_errors);
  if (per_minute(errors) <= 60 * kMostNvLinkErrorsPerSecond) return std::nullopt;
  return Symptom{
      {"nvlink-errors", warning, "Its NVLinks corrupt packets too often", {told(errors, "CRC errors")}, check},
      Area::errors};
}

Verdict hotter_than_before(const Facts& facts) {
  const auto usual = facts.history.usual_temperature();
  if (!usual || !(facts[temperature] > *usual + kMostDegreesOverUsual)) return std::nullopt;
  auto evidence = facts.evidence({temperature, power, fan_speed, fan});
  evidence.push_back("Usual at this power: " + format_reading(temperature, *usual));
  return Symptom{
      {"hotter-than-before", warning, "It runs hotter than it used to at the same power", evidence, kCheckCooling},
      Area::temperature,
      kShortestAnomaly};
}

Verdict unlike_twins(const Facts& facts) {
  const auto watts = facts[power];
  if (!watts || !(facts[busy] >= History::kLoadedPct)) return std::nullopt;
  const auto works_as_hard = [&](const SensorReadings& other) {
    return other.value(busy) >= History::kLoadedPct && other.value(power) >= *watts * (1 - kLikePowerShare);
  };
  const auto anomaly = [&](const char* cause, const char* summary, Sensor sensor, double theirs, const char* action,
                           Area area) {
    auto evidence = facts.evidence({sensor, power, throttle_reasons});
    evidence.push_back("Its twins' median: " + format_reading(sensor, theirs));
    return Symptom{{cause, warning, summary, evidence, action}, area, kShortestAnomaly};
  };
  if (const auto theirs = among_twins(facts, temperature, works_as_hard);
      theirs && facts[temperature] > *theirs + kMostDegreesOverTwins) {
    return anomaly("hotter-than-twins", "It runs hotter than its twins under like load", temperature, *theirs,
                   kCheckCooling, Area::temperature);
  }
  // At its power cap, heavier work alone lowers the clock.
  const bool is_capped = (throttle_bits(facts.device) & kThrottledByPowerCap) != 0;
  const auto theirs = among_twins(facts, sm_clock, works_as_hard);
  if (is_capped || !theirs || !facts[sm_clock] || *facts[sm_clock] >= *theirs * kLeastShareOfTwinsClock)
    return std::nullopt;
  return anomaly("slower-than-twins", "Its clock is lower than its twins' under like load", sm_clock, *theirs,
                 "See whether its clocks are locked; if not, check its power and cooling", Area::throttling);
}

}  // namespace

std::vector<std::string> Facts::evidence(std::initializer_list<Sensor> sensors) const {
  std::vector<std::string> lines;
  for (const Sensor sensor : sensors) {
    if (const auto value = (*this)[sensor])
      lines.push_back(fmt::format("{}: {}", info_of(sensor).label, format_reading(sensor, *value)));
  }
  return lines;
}

std::optional<double> thermal_margin_of(const Facts& facts) {
  if (facts[thermal_margin]) return facts[thermal_margin];
  const auto degrees = facts[temperature] ? facts[temperature] : facts[hotspot_temperature];
  return degrees ? std::optional{kAssumedSlowdownDegrees - *degrees} : std::nullopt;
}

void judge_sensors(const Facts& facts, Symptoms& symptoms) {
  for (const auto rule :
       {worn_memory, uncorrected_errors, pending_repair, corrected_errors, too_hot, slowed_by_hardware, slowed_for_heat,
        degraded_pcie, pcie_errors, nvlink_trouble, hotter_than_before, unlike_twins}) {
    if (Verdict verdict = rule(facts)) symptoms.push_back(std::move(*verdict));
  }
}

}  // namespace warpglass::health
