#include "analysis/health/score.hpp"

#include <algorithm>
#include <cmath>

namespace warpglass {
namespace health {
namespace {

// Frameworks take 90 to 95% of the memory on purpose.
constexpr double kFullMemoryShare = 0.98;
// An H100 draws 30% over its limit for instants, and keeps to it over seconds.
constexpr double kMostMeanPowerShare = 1.1;
constexpr double kMostInstantPowerShare = 1.5;
constexpr double kPowerShareToZero = 0.4;
constexpr Duration kShortestMean = std::chrono::seconds{30};

// 1 at `good` and before it, 0 at `bad` and beyond.
double ramp(double value, double good, double bad) { return std::clamp((bad - value) / (bad - good), 0.0, 1.0); }

void charge(std::optional<double>& part, HealthStatus status) {
  if (status >= HealthStatus::warning) part = std::min(part.value_or(1), is_unfit(status) ? 0 : 0.5);
}

double cap_for(HealthStatus status) {
  constexpr auto kCaps = std::to_array<double>({1, 1, 0.69, 0.3, 0.2, 0});
  return kCaps[index_of(status)];
}

}  // namespace

ScoreParts score_parts(const Facts& facts, const Symptoms& symptoms) {
  ScoreParts parts{.errors = 1};
  if (const auto margin = thermal_margin_of(facts))
    parts.temperature = ramp(*margin, kLeastThermalMargin, -kLeastThermalMargin);
  if (facts[Sensor::throttle_reasons]) parts.throttling = 1;
  // An APU's carve-out is small, and spills into the host's memory at no cost.
  const bool has_carve_out = facts.device.identity.is_integrated && facts[Sensor::host_memory_used];
  if (const auto free = facts[Sensor::memory_free], total = facts[Sensor::memory_total];
      free && total && !has_carve_out) {
    parts.memory = ramp(1 - *free / *total, kFullMemoryShare, 1);
  }
  if (const auto share = facts.history.power_share()) {
    const double most = facts.history.age() < kShortestMean ? kMostInstantPowerShare : kMostMeanPowerShare;
    parts.power = ramp(*share, most, most + kPowerShareToZero);
  }
  for (const Symptom& symptom : symptoms) {
    if (symptom.area == Area::temperature) charge(parts.temperature, symptom.finding.status);
    if (symptom.area == Area::errors) charge(parts.errors, symptom.finding.status);
    if (symptom.area == Area::throttling) charge(parts.throttling, symptom.finding.status);
  }
  return parts;
}

std::optional<double> score_of(const ScoreParts& parts, HealthStatus status) {
  if (status == HealthStatus::unknown) return std::nullopt;
  double sum = 0;
  double weights = 0;
  for (const auto& [part, weight] : {std::pair{parts.temperature, 0.3},
                                     {parts.errors, 0.3},
                                     {parts.throttling, 0.2},
                                     {parts.memory, 0.1},
                                     {parts.power, 0.1}}) {
    sum += part.value_or(0) * weight;
    weights += part ? weight : 0;
  }
  return std::min(std::round(100 * sum / weights) / 100, cap_for(status));
}

}  // namespace health

std::string_view band_of(double score) {
  return score >= 0.9 ? "excellent" : score >= 0.7 ? "good" : score >= 0.5 ? "degraded" : "poor";
}

}  // namespace warpglass
