#include "analysis/kernels/chains.hpp"

#include <algorithm>

#include "base/numbers.hpp"

namespace warpglass {
namespace {

// A longer run is not one expression but a loop, over steps or over tensors, whose turns are fused one by one.
constexpr std::size_t kLongestExpression = 64;
// The arithmetic remains, and the fused kernel may have more inputs than any of its parts.
constexpr double kLeastFusedShare = 1.0 / 16;

}  // namespace

void ChainFinder::count(std::size_t first, std::size_t last, ElementwiseChains& found) const {
  Duration total{};
  Duration exposed{};
  Duration longest{};
  bool is_varied = false;
  for (std::size_t index = first; index < last; ++index) {
    const Member& member = members_[index];
    add_saturating(total, member.range.length());
    add_saturating(exposed, member.exposed);
    longest = std::max(longest, member.range.length());
    is_varied = is_varied || member.name != members_[first].name;
  }
  // One operator many times over is most likely applied to many tensors.
  if (!is_varied) return;

  const Duration saving = scaled(exposed, 1 - std::max(fraction(longest, total), kLeastFusedShare));
  ++found.count;
  found.kernels += static_cast<std::int64_t>(last - first);
  add_saturating(found.time, total);
  add_saturating(found.saving, saving);
  if (saving <= found.best_saving) return;
  found.best_saving = saving;
  found.best_time = total;
  found.best = {members_[first].range.start, members_[last - 1].range.end};
  found.best_kernels = static_cast<std::int64_t>(last - first);
}

// A turn of a loop ends where its first two kernels come again. Returns the start of the last, unfinished turn.
std::size_t ChainFinder::count_repeats(ElementwiseChains& found) const {
  std::size_t first = 0;
  for (std::size_t index = 2; index + 1 < members_.size(); ++index) {
    if (index < first + 2 || members_[index].name != members_[first].name) continue;
    if (members_[index + 1].name != members_[first + 1].name) continue;
    count(first, index, found);
    first = index;
  }
  return first;
}

void ChainFinder::add(const KernelRun& run, ElementwiseChains& found) {
  members_.push_back({run.name, {run.start, run.start + run.duration}, run.exposed});
  if (members_.size() <= kLongestExpression) return;
  is_loop_ = true;
  std::size_t counted = count_repeats(found);
  if (counted == 0) {
    // The first kernels are not part of the loop, or its turns are very long.
    counted = kLongestExpression / 8;
    count(0, counted, found);
  }
  members_.erase(members_.begin(), members_.begin() + static_cast<std::ptrdiff_t>(counted));
}

void ChainFinder::end(ElementwiseChains& found) {
  if (members_.empty()) return;
  count(is_loop_ ? count_repeats(found) : 0, members_.size(), found);
  members_.clear();
  is_loop_ = false;
}

}  // namespace warpglass
