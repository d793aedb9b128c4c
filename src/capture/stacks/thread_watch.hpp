#pragma once

#include "base/files.hpp"
#include "capture/stacks/process_memory.hpp"

namespace warpglass::stacks {

struct ThreadState {
  bool is_running = false;  // or ready to
  // Of a waiting thread, where the kernel tells.
  std::int64_t system_call = -1;
  Address sp = 0;
  Address pc = 0;

  bool operator==(const ThreadState&) const = default;
};

struct ThreadProgress {
  std::int64_t running_ns = 0;
  std::int64_t turns = 0;  // on a core

  bool operator==(const ThreadProgress&) const = default;
};

// The name of a sample: "running", "waiting", "waiting in epoll_wait".
std::string activity_of(const ThreadState& state);

// What /proc says of one thread. The files stay open, so a reused id is never mistaken for it.
class ThreadWatch {
 public:
  // `own_tid` is the id that the thread knows itself by, which differs from ours in another PID namespace.
  static std::optional<ThreadWatch> open(std::int64_t pid, std::int64_t own_tid);
  static std::int64_t own_id(std::int64_t pid, std::int64_t tid);

  std::int64_t tid() const { return tid_; }
  // Empty when the thread has ended.
  std::optional<ThreadState> state() const;
  // Empty when the kernel keeps no such count.
  std::optional<ThreadProgress> progress() const;

 private:
  std::int64_t tid_ = 0;
  FileDescriptor system_call_;
  FileDescriptor stat_;  // where there is no file for the system call, as under gVisor
  FileDescriptor schedule_;
};

}  // namespace warpglass::stacks
