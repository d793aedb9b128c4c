#pragma once

#include <map>

#include "engine/profile/talk.hpp"

namespace warpglass::profile {

// Empty for the recorder's defaults.
struct Request {
  std::optional<std::string> path;
  std::optional<int> counter_rate_hz;
  std::optional<int> stack_rate_hz;
};

// The recorder of this process's own profile, seen from this process. Dropped before `finish`, it ends by itself once
// the tracer has hung up, and removes a file that was not asked for.
class RecorderProcess {
 public:
  static Result<RecorderProcess> start(const std::string& executable, const Request& request);

  const std::string& path() const { return path_; }
  // Those that bring the tracer into a program, and its way to this recorder.
  const std::map<std::string, std::string>& variables() const { return variables_; }

  // Once the tracer has connected.
  Status wait_for_counters() const;
  // Call it before the tracer hangs up, and `finish` after.
  void announce_stop() const;
  Status finish() const;

 private:
  explicit RecorderProcess(FileDescriptor socket) : socket_(std::move(socket)) {}

  Result<Texts> answer() const;

  FileDescriptor socket_;
  int pid_ = 0;
  std::string path_;
  std::map<std::string, std::string> variables_;
};

}  // namespace warpglass::profile
