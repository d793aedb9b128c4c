#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "base/proc.hpp"

namespace warpglass {

// Follows a process and its descendants through /proc, also those that outlive their parents.
class ProcessTree {
 public:
  explicit ProcessTree(std::int64_t root, std::string proc_folder = "/proc");

  // The clock ticks of CPU time used since the last call, or since construction. Empty once all have gone.
  std::optional<std::int64_t> take_ticks();

 private:
  void add_newcomers(ProcessStats& members);

  std::string proc_folder_;
  ProcessStats members_;
  std::set<std::int64_t> seen_;  // so that each of the machine's other processes is read only once
  std::int64_t owed_ticks_ = 0;
};

}  // namespace warpglass
