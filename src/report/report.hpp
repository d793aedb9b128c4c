#pragma once

#include <string>

#include "analysis/analysis.hpp"
#include "report/page.hpp"

namespace warpglass {

std::string text_report(const Analysis& analysis, const TextOptions& options);
// One document, whose keys are in docs/report.md.
std::string json_report(const Analysis& analysis);

}  // namespace warpglass
