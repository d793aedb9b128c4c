#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace warpglass {

// Follows a process and its descendants through /proc, also those that outlive their parents.
class ProcessTree {
 public:
  explicit ProcessTree(std::int64_t root, std::string proc_folder = "/proc");

  // The clock ticks of CPU time used since the last call, or since construction. Empty once all have gone.
  std::optional<std::int64_t> take_ticks();

 private:
  struct Stat {
    std::int64_t parent = 0;
    std::int64_t ticks = 0;  // with those of the children that it has waited for
    std::int64_t started = 0;
  };
  using Stats = std::map<std::int64_t, Stat>;

  std::optional<Stat> read_stat(std::int64_t pid) const;
  void add_descendants(Stats& members);

  std::string proc_folder_;
  Stats members_;
  std::set<std::int64_t> seen_;  // so that each of the machine's other processes is read only once
  std::int64_t owed_ticks_ = 0;
};

}  // namespace warpglass
