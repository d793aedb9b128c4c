#pragma once

#include <functional>
#include <map>

#include "model/catalog.hpp"

namespace warpglass {

// The processes and threads of one host, each defined once, whichever source meets it first.
class ProcessDirectory {
 public:
  explicit ProcessDirectory(Catalog& catalog);

  HostId host() const { return host_; }
  // A process keeps its pid and its start through an exec, and so stays one process.
  ProcessId process(std::int64_t pid, std::int64_t start_ticks);
  // The same, described from /proc.
  ProcessId running_process(std::int64_t pid);
  TrackId thread(ProcessId process, std::int64_t tid);

 private:
  Catalog& catalog_;
  HostId host_;
  std::map<std::pair<std::int64_t, std::int64_t>, ProcessId> processes_;
  std::map<std::pair<ProcessId, std::int64_t>, TrackId> threads_;
};

}  // namespace warpglass
