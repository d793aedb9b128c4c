#include "analysis/kernels/time_shares.hpp"

#include <algorithm>
#include <utility>

namespace warpglass {
namespace {

constexpr std::size_t kBatch = 64;
// Far more than a device runs at once, so only a damaged trace loses work to this limit.
constexpr std::size_t kMostRunning = 1024;

}  // namespace

void TimeShares::add(Column column, bool is_kernel, Time start, Time end) {
  if (running_.size() >= settle_at_size_) settle(start);
  running_.push_back({start, end, column, is_kernel});
  if (column >= covered_ns_.size()) covered_ns_.resize(column + 1);
}

void TimeShares::settle(Time until) {
  until = std::max(until, settled_);
  Time kernels_until = settled_;
  for (const Work& work : running_) {
    const Time start = std::max(work.start, settled_);
    const Time end = std::min(work.end, until);
    if (end <= start) continue;
    if (covered_ns_[work.column] == 0) touched_.push_back(work.column);
    covered_ns_[work.column] += static_cast<double>((end - start).count());
    if (work.is_kernel && end > kernels_until) {
      kernel_time_ += end - std::max(start, kernels_until);
      kernels_until = end;
    }
  }
  std::erase_if(running_, [&](const Work& work) { return work.end <= until; });
  if (running_.size() > kMostRunning) running_.erase(running_.begin(), running_.end() - kMostRunning);
  settle_at_size_ = 2 * running_.size() + kBatch;
  settled_ = until;
}

const std::vector<Share>& TimeShares::cut(Time at) {
  settle(at);
  const Duration length = settled_ - std::exchange(last_cut_, settled_);
  shares_.assign(1, {kIdleColumn, 1 - fraction(std::exchange(kernel_time_, {}), length)});
  for (const Column column : touched_) {
    shares_.push_back({column, std::exchange(covered_ns_[column], 0) / static_cast<double>(length.count())});
  }
  touched_.clear();
  return shares_;
}

}  // namespace warpglass
