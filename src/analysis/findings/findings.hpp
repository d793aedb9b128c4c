#pragma once

#include "analysis/facts.hpp"

namespace warpglass {

// Ranked, with one finding for each root cause and none that would gain under 1.1x.
std::vector<Finding> findings_of(const Facts& facts);

// What leads the report: the first finding and its gain, or why there is none.
std::string verdict_of(const Facts& facts, const std::vector<Finding>& findings);

// "Fixing this would make it about 2.9 times faster, at 33.4 ms a step." Empty for a finding with no speed-up.
std::string gain_of(const Facts& facts, const Finding& finding);

}  // namespace warpglass
