#include "capture/stacks/thread_watch.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>

#include "base/decimal.hpp"
#include "base/text.hpp"
#include "model/timeline.hpp"

namespace warpglass::stacks {
namespace {

struct SystemCall {
  std::int64_t number;
  std::string_view name;
};

// Those that can block for long.
// clang-format off
#define CALL(name) SystemCall{SYS_##name, #name}
constexpr std::array kSystemCalls{
    CALL(futex), CALL(nanosleep), CALL(clock_nanosleep), CALL(ioctl), CALL(epoll_pwait), CALL(ppoll), CALL(pselect6),
    CALL(read), CALL(readv), CALL(pread64), CALL(preadv), CALL(preadv2), CALL(write), CALL(writev), CALL(pwrite64),
    CALL(pwritev), CALL(pwritev2), CALL(openat), CALL(close), CALL(fstat), CALL(newfstatat), CALL(statx),
    CALL(getdents64), CALL(unlinkat), CALL(mkdirat), CALL(renameat2), CALL(ftruncate), CALL(fallocate), CALL(fsync),
    CALL(fdatasync), CALL(sync), CALL(msync), CALL(flock), CALL(fcntl), CALL(sendfile), CALL(splice),
    CALL(copy_file_range), CALL(accept), CALL(accept4), CALL(connect), CALL(recvfrom), CALL(recvmsg), CALL(recvmmsg),
    CALL(sendto), CALL(sendmsg), CALL(sendmmsg), CALL(wait4), CALL(waitid), CALL(clone), CALL(execve),
    CALL(mmap), CALL(munmap), CALL(mremap), CALL(mprotect), CALL(madvise), CALL(mlock), CALL(brk), CALL(semop),
    CALL(semtimedop), CALL(msgrcv), CALL(msgsnd), CALL(mq_timedreceive), CALL(mq_timedsend), CALL(rt_sigsuspend),
    CALL(rt_sigtimedwait), CALL(io_getevents), CALL(getrandom), CALL(restart_syscall),
    // Newer than the oldest headers that we build with, and numbered alike on every architecture.
    SystemCall{426, "io_uring_enter"}, SystemCall{435, "clone3"},
#ifdef __x86_64__
    CALL(epoll_wait), CALL(poll), CALL(select), CALL(pause), CALL(open), CALL(stat), CALL(lstat), CALL(access),
    CALL(unlink), CALL(mkdir), CALL(rename), CALL(vfork),
#endif
};
#undef CALL
// clang-format on

std::string read_again(const FileDescriptor& file) {
  constexpr std::size_t kMostBytes = 256;
  std::string text(kMostBytes, '\0');
  text.resize(std::max<ssize_t>(pread(file.get(), text.data(), text.size(), 0), 0));
  return text;
}

std::string task_path(std::int64_t pid, std::int64_t tid, const std::string& file) {
  return proc_path(pid, "task/" + std::to_string(tid) + "/" + file);
}

std::optional<std::int64_t> find_thread(std::int64_t pid, std::int64_t own_tid) {
  if (ThreadWatch::own_id(pid, pid) == pid) return own_tid;
  for (const std::string& name : list_directory(proc_path(pid, "task"))) {
    const auto tid = parse_integer(name);
    if (tid && ThreadWatch::own_id(pid, *tid) == own_tid) return tid;
  }
  return std::nullopt;
}

// "running", or the call's number, any arguments, the stack pointer and the program counter.
std::optional<ThreadState> parse_system_call(const std::string& line) {
  if (line.starts_with("running")) return ThreadState{.is_running = true};
  const auto words = split(line, ' ');
  if (words.size() < 3) return std::nullopt;
  const auto address = [&](std::size_t from_end) {
    return std::strtoull(words[words.size() - from_end].data(), nullptr, 16);
  };
  return ThreadState{.system_call = parse_integer(words[0]).value_or(-1), .sp = address(2), .pc = address(1)};
}

}  // namespace

std::string activity_of(const ThreadState& state) {
  if (state.is_running) return std::string{kRunningSample};
  std::string activity{kWaitingSample};
  for (const SystemCall& call : kSystemCalls) {
    if (call.number == state.system_call) return activity.append(" in ").append(call.name);
  }
  return activity;
}

std::int64_t ThreadWatch::own_id(std::int64_t pid, std::int64_t tid) {
  const auto ids = status_numbers(task_path(pid, tid, "status"), "NSpid");
  return ids.empty() ? tid : ids.back();
}

std::optional<ThreadWatch> ThreadWatch::open(std::int64_t pid, std::int64_t own_tid) {
  const auto tid = find_thread(pid, own_tid);
  if (!tid) return std::nullopt;
  const auto open_file = [&](const char* name) {
    auto file = open_for_reading(task_path(pid, *tid, name));
    return file ? std::move(*file) : FileDescriptor{};
  };
  ThreadWatch watch;
  watch.tid_ = *tid;
  watch.system_call_ = open_file("syscall");
  if (!watch.system_call_) watch.stat_ = open_file("stat");
  watch.schedule_ = open_file("schedstat");
  if (!watch.system_call_ && !watch.stat_) return std::nullopt;
  return watch;
}

std::optional<ThreadState> ThreadWatch::state() const {
  if (system_call_) return parse_system_call(read_again(system_call_));
  const std::string stat = read_again(stat_);
  if (stat.empty()) return std::nullopt;
  return ThreadState{.is_running = value_in<char>(stat, stat.rfind(')') + 2) == 'R'};
}

std::optional<ThreadProgress> ThreadWatch::progress() const {
  const std::string line = read_again(schedule_);
  const auto counts = split(trimmed(line), ' ');
  const ThreadProgress progress{parse_integer(counts.front()).value_or(0), parse_integer(counts.back()).value_or(0)};
  return progress.turns > 0 ? std::optional{progress} : std::nullopt;
}

}  // namespace warpglass::stacks
