#pragma once

#include "analysis/caveats.hpp"
#include "analysis/finding.hpp"
#include "analysis/kernels/kernel_facts.hpp"
#include "analysis/totals/totals.hpp"

namespace warpglass {

struct AnalysisOptions {
  // From the start of the recording.
  std::optional<Duration> from;
  std::optional<Duration> to;
};

// All that a report says. It holds no reference to the recording.
struct Analysis {
  Totals totals;
  KernelFacts kernels;
  std::vector<Process> processes;
  std::vector<Problem> problems;
  std::vector<Caveat> caveats;
  std::vector<Finding> findings;  // most important first

  std::int64_t count_of(ProblemKind kind) const;
};

Result<Analysis> analyse(const Reader& reader, const AnalysisOptions& options = {});

}  // namespace warpglass
