#include "capture/signal_witness.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

namespace warpglass {
namespace {

// Batch systems signal a job's processes one after another.
constexpr timespec kPatienceForSignal{.tv_nsec = 50'000'000};
constexpr int kPatienceForAnswerMilliseconds = 1000;

// So that `pkill warpglass`, with or without -f, does not look like a signal to everyone.
void take_another_name() {
  constexpr std::string_view kName = "signal-witness";
  prctl(PR_SET_NAME, kName.data());
  if (const auto line = read_file("/proc/self/cmdline"); line && line->size() > kName.size()) {
    std::memset(program_invocation_name, 0, line->size());
    kName.copy(program_invocation_name, kName.size());
  }
}

[[noreturn]] void answer_questions(int socket) {
  take_another_name();
  // Whoever reads our output must not be left waiting for this process.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (stream != socket) close(stream);
  }
  for (int signal = 0; recv(socket, &signal, sizeof signal, 0) > 0;) {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, signal);
    const bool got_it = sigtimedwait(&wanted, nullptr, &kPatienceForSignal) == signal;
    send(socket, &got_it, sizeof got_it, MSG_NOSIGNAL);
  }
  _exit(0);
}

}  // namespace

SignalWitness::SignalWitness() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  socket_ = FileDescriptor{ends[0]};
  const FileDescriptor theirs{ends[1]};
  pid_ = fork();
  if (pid_ != 0) return;
  socket_ = {};
  answer_questions(theirs.get());
}

SignalWitness::~SignalWitness() {
  if (pid_ <= 0) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

bool SignalWitness::also_got(int signal) const {
  bool got_it = false;
  pollfd answer{.fd = socket_.get(), .events = POLLIN};
  return send(socket_.get(), &signal, sizeof signal, MSG_NOSIGNAL) > 0 &&
         poll(&answer, 1, kPatienceForAnswerMilliseconds) > 0 && recv(socket_.get(), &got_it, sizeof got_it, 0) > 0 &&
         got_it;
}

}  // namespace warpglass
