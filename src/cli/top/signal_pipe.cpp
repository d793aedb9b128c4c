#include "cli/top/signal_pipe.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <tuple>

namespace warpglass::top {
namespace {

std::atomic<int> pipe_end = -1;

void forward(int signal) {
  const int saved = errno;
  const auto number = static_cast<unsigned char>(signal);
  std::ignore = write(pipe_end, &number, 1);
  errno = saved;
}

}  // namespace

SignalPipe::SignalPipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) return;
  reader_ = FileDescriptor{ends[0]};
  writer_ = FileDescriptor{ends[1]};
  pipe_end = ends[1];
  struct sigaction action {};
  action.sa_handler = forward;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT, SIGWINCH}) {
    sigaction(signal, &action, &inherited_[signal]);
  }
}

SignalPipe::~SignalPipe() {
  for (const auto& [signal, action] : inherited_) sigaction(signal, &action, nullptr);
  pipe_end = -1;
}

std::optional<int> SignalPipe::take() const {
  unsigned char number = 0;
  return read(reader_.get(), &number, 1) == 1 ? std::optional<int>{number} : std::nullopt;
}

void SignalPipe::suspend() {
  const struct sigaction by_default {};
  struct sigaction ours {};
  sigaction(SIGTSTP, &by_default, &ours);
  raise(SIGTSTP);
  sigaction(SIGTSTP, &ours, nullptr);
}

}  // namespace warpglass::top
