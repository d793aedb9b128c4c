#pragma once

#include <deque>

#include "base/files.hpp"
#include "capture/program.hpp"
#include "engine/debug/state.hpp"

namespace warpglass::debug {

// `warpglass probe WORDS`, which is killed if it outlives this object.
class ProbeProcess {
 public:
  ProbeProcess() = default;
  ProbeProcess(const ProbeProcess&) = delete;
  ProbeProcess& operator=(const ProbeProcess&) = delete;
  ~ProbeProcess();

  Status start(std::vector<std::string> words, const Variables& variables);
  std::int64_t pid() const { return pid_; }
  // What it printed, once it has ended.
  std::optional<Result<std::string>> outcome();

 private:
  pid_t pid_ = 0;
  FileDescriptor output_;
  std::string printed_;
};

// Runs the built-in probe kernels in a process of this executable, so that they are traced like any program's and no
// driver is loaded into the recorder. Its words come from our own tables, and never from the request.
class ProbeLauncher {
 public:
  Status find_devices();
  // The kernels report to the recorder at this address. Gives the pid.
  Result<std::int64_t> launch(const Request& request, const std::string& recorder);
  void step();

  bool is_busy() const { return survey_ || run_; }
  const std::optional<std::vector<ProbeDevice>>& devices() const { return devices_; }
  const std::deque<LaunchView>& launches() const { return launches_; }

 private:
  std::optional<ProbeProcess> survey_;
  std::optional<ProbeProcess> run_;
  std::optional<std::vector<ProbeDevice>> devices_;
  std::deque<LaunchView> launches_;  // newest first
};

}  // namespace warpglass::debug
