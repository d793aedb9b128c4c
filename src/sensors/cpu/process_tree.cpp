#include "sensors/cpu/process_tree.hpp"

#include <algorithm>

namespace warpglass {

ProcessTree::ProcessTree(std::int64_t root, std::string proc_folder) : proc_folder_(std::move(proc_folder)) {
  if (const auto stat = process_stat(root, proc_folder_)) members_[root] = *stat;
  add_newcomers(members_);
}

std::optional<std::int64_t> ProcessTree::take_ticks() {
  ProcessStats living;
  std::int64_t ticks = 0;
  for (const auto& [pid, before] : members_) {
    const auto stat = process_stat(pid, proc_folder_);
    const bool lives = stat && stat->start_ticks == before.start_ticks;
    if (lives) living[pid] = *stat;
    // The time of one that has gone turns up again in its parent's, if the parent is ours.
    if (lives || members_.contains(before.parent)) ticks -= before.cpu_ticks;
  }
  add_newcomers(living);
  members_ = std::move(living);
  if (members_.empty()) return std::nullopt;
  for (const auto& [pid, stat] : members_) ticks += stat.cpu_ticks;

  // A child reaped just after we read its parent leaves a shortfall that the next reading makes good. One that nobody
  // waited for never does, so a shortfall is carried only once.
  const std::int64_t used = std::max<std::int64_t>(ticks - owed_ticks_, 0);
  owed_ticks_ = std::max<std::int64_t>(-ticks, 0);
  return used;
}

void ProcessTree::add_newcomers(ProcessStats& members) {
  const std::vector<std::int64_t> listed = all_pids(proc_folder_);
  ProcessStats newcomers;
  for (const std::int64_t pid : listed) {
    if (seen_.contains(pid)) continue;
    if (const auto stat = process_stat(pid, proc_folder_)) newcomers[pid] = *stat;
  }
  seen_ = {listed.begin(), listed.end()};
  add_descendants(members, newcomers);
}

}  // namespace warpglass
