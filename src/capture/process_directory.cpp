#include "capture/process_directory.hpp"

#include "base/proc.hpp"
#include "base/text.hpp"

namespace warpglass {

ProcessDirectory::ProcessDirectory(Catalog& catalog) : catalog_(catalog), host_(catalog.hosts.add({host_name()})) {}

ProcessId ProcessDirectory::process(std::int64_t pid, std::int64_t start_ticks) {
  ProcessId& id = processes_[{pid, start_ticks}];
  if (!is_set(id)) id = catalog_.processes.add({.host = host_, .pid = pid, .start_ticks = start_ticks});
  return id;
}

ProcessId ProcessDirectory::running_process(std::int64_t pid) {
  const ProcessId id = process(pid, process_stat(pid).value_or(ProcessStat{}).start_ticks);
  if (catalog_.processes[id].command.empty()) {
    catalog_.processes.edit(id).command = repaired_utf8(shell_command(process_arguments(pid)));
  }
  return id;
}

TrackId ProcessDirectory::thread(ProcessId process, std::int64_t tid) {
  TrackId& id = threads_[{process, tid}];
  if (!is_set(id)) {
    id = catalog_.tracks.add(
        {.process = process, .number = tid, .name = thread_name(catalog_.processes[process].pid, tid)});
  }
  return id;
}

}  // namespace warpglass
