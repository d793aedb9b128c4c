#pragma once

#include "analysis/health/rules.hpp"

namespace warpglass::health {

// A device that keeps within its limits has 1 in every part, however hard it works.
ScoreParts score_parts(const Facts& facts, const Symptoms& symptoms);
// The weighted mean of the parts that there are, capped by the status.
std::optional<double> score_of(const ScoreParts& parts, HealthStatus status);

}  // namespace warpglass::health
