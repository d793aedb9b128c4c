#pragma once

#include "analysis/diff/run_summary.hpp"

namespace warpglass {

// A step that is found from the kernels may be a k-th of the program's, and k may differ between two runs. This joins
// the steps of the runs that were cut finer. Returns whether there were any. Every run must have steps.
bool align_steps(const std::vector<RunSummary*>& runs);

}  // namespace warpglass
