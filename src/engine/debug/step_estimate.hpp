#pragma once

#include <optional>
#include <vector>

#include "model/ids.hpp"

namespace warpglass::debug {

// How many steps a program that logs none has taken. Each kernel of a loop runs once in a step, or several times, so
// the lowest count among the loop's kernels is the step. Kernels of the set-up, and the few that run only now and then,
// are passed over.
class StepEstimate {
 public:
  void add_kernel(NameId name);
  // Empty until some kernel repeats.
  std::optional<std::int64_t> steps() const;

 private:
  struct Tally {
    std::int64_t count = 0;
    std::int64_t first = 0;  // in launches of any kernel
    std::int64_t last = 0;
  };

  std::vector<Tally> tallies_;  // by name
  std::int64_t launches_ = 0;
};

}  // namespace warpglass::debug
