#include "capture/signal_inbox.hpp"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

namespace warpglass {

SignalInbox::SignalInbox() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGCHLD})
    sigaddset(&signals, signal);
  signals_ = FileDescriptor{signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK)};
  // A closed pipe and a limit on file sizes then give errors, which we can report.
  sigaddset(&signals, SIGPIPE);
  sigaddset(&signals, SIGXFSZ);
  sigprocmask(SIG_BLOCK, &signals, &inherited_mask_);
  // Where SIGCHLD is ignored, a child's status is thrown away.
  const struct sigaction by_default {};
  sigaction(SIGCHLD, &by_default, &inherited_child_action_);
}

SignalInbox::~SignalInbox() {
  while (wait({})) {
  }
  sigset_t mask = inherited_mask_;
  sigaddset(&mask, SIGPIPE);
  sigaddset(&mask, SIGXFSZ);
  sigprocmask(SIG_SETMASK, &mask, nullptr);
}

std::optional<int> SignalInbox::wait(Duration longest) const {
  pollfd entry{.fd = signals_.get(), .events = POLLIN};
  poll(&entry, 1, static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(longest).count()));
  for (signalfd_siginfo info{}; read(signals_.get(), &info, sizeof info) > 0;) {
    if (info.ssi_signo != SIGCHLD) return info.ssi_signo;
  }
  return std::nullopt;
}

void SignalInbox::restore() const {
  sigaction(SIGCHLD, &inherited_child_action_, nullptr);
  sigprocmask(SIG_SETMASK, &inherited_mask_, nullptr);
}

}  // namespace warpglass
