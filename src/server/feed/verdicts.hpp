#pragma once

#include "analysis/diff/run_summary.hpp"
#include "server/feed/history/history.hpp"

namespace warpglass::feed {

// The analysis of a history, as viewers get it.
struct Verdict {
  std::string message;
  SharedHistory idle;
  Result<RunSummary> summary;
  std::vector<TimeRange> examples;  // of the findings
};

enum class Finality : std::uint8_t { forming, final };

// One that is forming leaves out the last moment, whose rows have not all come, and the start of a very long run.
Result<Verdict> make_verdict(const History& history, Finality finality, const std::string& title);
// The document of `report --json`.
Result<std::string> report_of_range(const History& history, TimeRange range);

}  // namespace warpglass::feed
