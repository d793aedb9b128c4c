#pragma once

#include "analysis/kernels/kernel_facts.hpp"
#include "analysis/kernels/kernel_tally.hpp"

namespace warpglass {

// Finds the runs of elementwise kernels on one stream. Fused, a run would read and write its data once, which takes
// about as long as its longest kernel.
class ChainFinder {
 public:
  // For each elementwise or reduction kernel, in order.
  void add(const KernelRun& run, ElementwiseChains& found);
  // When anything else comes.
  void end(ElementwiseChains& found);

 private:
  struct Member {
    NameId name;
    TimeRange range;
    Duration exposed;
  };

  void count(std::size_t first, std::size_t last, ElementwiseChains& found) const;
  std::size_t count_repeats(ElementwiseChains& found) const;

  std::vector<Member> members_;
  bool is_loop_ = false;
};

}  // namespace warpglass
