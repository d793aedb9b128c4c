#include "engine/debug/step_estimate.hpp"

#include <algorithm>

namespace warpglass::debug {

void StepEstimate::add_kernel(NameId name) {
  constexpr std::size_t kMostNames = 1 << 16;
  if (index_of(name) >= kMostNames) return;
  if (index_of(name) >= tallies_.size()) tallies_.resize(index_of(name) + 1);
  Tally& tally = tallies_[index_of(name)];
  tally.last = ++launches_;
  if (tally.count++ == 0) tally.first = tally.last;
}

std::optional<std::int64_t> StepEstimate::steps() const {
  constexpr std::int64_t kLeastRepeats = 3;
  constexpr std::size_t kOneRareKernelIn = 8;
  std::vector<std::int64_t> counts;
  for (const Tally& tally : tallies_) {
    // It has recurred for longer than it has been silent.
    if (tally.count >= kLeastRepeats && tally.last - tally.first > launches_ - tally.last)
      counts.push_back(tally.count);
  }
  if (counts.empty()) return std::nullopt;
  const auto lowest = counts.begin() + static_cast<std::ptrdiff_t>(counts.size() / kOneRareKernelIn);
  std::nth_element(counts.begin(), lowest, counts.end());
  return *lowest;
}

}  // namespace warpglass::debug
