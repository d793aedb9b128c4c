#pragma once

#include "analysis/diff/comparison.hpp"
#include "report/page.hpp"

namespace warpglass {

std::string diff_text_report(const Comparison& comparison, const TextOptions& options);
// One document, whose keys are in docs/diff.md.
std::string diff_json_report(const Comparison& comparison);

}  // namespace warpglass
