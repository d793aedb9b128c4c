#pragma once

#include "analysis/caveats.hpp"
#include "analysis/facts.hpp"
#include "analysis/finding.hpp"
#include "analysis/kernels/kernel_findings.hpp"

namespace warpglass {

struct AnalysisOptions {
  // From the start of the recording.
  std::optional<Duration> from;
  std::optional<Duration> to;
  std::optional<Time> origin;  // stands in for the start, for a recording that has lost its first rows
  IdleListener on_idle;
};

// What tracing probably added to a run that we recorded, as shares of its time.
struct TracingCost {
  double least = 0;
  double most = 0;
};

// All that a report says. It holds no reference to the recording.
struct Analysis : Facts {
  std::string verdict;            // in a sentence or two
  std::vector<Finding> findings;  // most important first
  UncheckedCauses unchecked;
  std::vector<Caveat> caveats;
  std::optional<TracingCost> tracing_cost;
};

Result<Analysis> analyse(const Reader& reader, const AnalysisOptions& options = {});

}  // namespace warpglass
