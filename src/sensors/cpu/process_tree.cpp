#include "sensors/cpu/process_tree.hpp"

#include <algorithm>

#include "base/decimal.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace warpglass {

ProcessTree::ProcessTree(std::int64_t root, std::string proc_folder) : proc_folder_(std::move(proc_folder)) {
  if (const auto stat = read_stat(root)) members_[root] = *stat;
  add_descendants(members_);
}

std::optional<std::int64_t> ProcessTree::take_ticks() {
  Stats living;
  std::int64_t ticks = 0;
  for (const auto& [pid, before] : members_) {
    const auto stat = read_stat(pid);
    const bool lives = stat && stat->started == before.started;
    if (lives) living[pid] = *stat;
    // The time of one that has gone turns up again in its parent's, if the parent is ours.
    if (lives || members_.contains(before.parent)) ticks -= before.ticks;
  }
  add_descendants(living);
  members_ = std::move(living);
  if (members_.empty()) return std::nullopt;
  for (const auto& [pid, stat] : members_) ticks += stat.ticks;

  // A child reaped just after we read its parent leaves a shortfall that the next reading makes good. One that nobody
  // waited for never does, so a shortfall is carried only once.
  const std::int64_t used = std::max<std::int64_t>(ticks - owed_ticks_, 0);
  owed_ticks_ = std::max<std::int64_t>(-ticks, 0);
  return used;
}

std::optional<ProcessTree::Stat> ProcessTree::read_stat(std::int64_t pid) const {
  const auto text = read_file(proc_folder_ + "/" + std::to_string(pid) + "/stat");
  // The second field is the name in brackets, which may itself hold spaces and brackets.
  const std::size_t name_end = text ? text->rfind(") ") : std::string::npos;
  if (name_end == std::string::npos) return std::nullopt;
  const auto fields = split(std::string_view{*text}.substr(name_end + 2), ' ');

  // As proc(5) numbers them.
  enum Field : std::size_t { state = 3, ppid = 4, utime = 14, stime, cutime, cstime, starttime = 22 };
  if (fields.size() <= starttime - state) return std::nullopt;
  const auto number = [&](Field field) { return parse_integer(fields[field - state]).value_or(0); };
  return Stat{number(ppid), number(utime) + number(stime) + number(cutime) + number(cstime), number(starttime)};
}

void ProcessTree::add_descendants(Stats& members) {
  std::set<std::int64_t> listed;
  Stats newcomers;
  for (const std::string& name : list_directory(proc_folder_)) {
    const auto pid = parse_integer(name);
    if (!pid) continue;
    listed.insert(*pid);
    if (seen_.contains(*pid)) continue;
    if (const auto stat = read_stat(*pid)) newcomers[*pid] = *stat;
  }
  seen_ = std::move(listed);

  // Pids wrap around, so a child can come before its parent.
  for (bool grew = true; grew;) {
    grew = false;
    for (const auto& [pid, stat] : newcomers) {
      if (members.contains(stat.parent) && members.emplace(pid, stat).second) grew = true;
    }
  }
}

}  // namespace warpglass
