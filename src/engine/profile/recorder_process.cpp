#include "engine/profile/recorder_process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

#include "base/decimal.hpp"

namespace warpglass::profile {
namespace {

constexpr Duration kPatienceWithRecorder = std::chrono::seconds{60};

// Returns at once for one that is not our child.
void reap(pid_t pid) {
  while (waitpid(pid, nullptr, 0) < 0 && errno == EINTR) {
  }
}

// In a session of its own, where Ctrl-C and a notebook's interrupt do not reach it.
Status spawn_recorder(const std::string& executable, int socket) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_WRONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

  const std::array<const char*, 3> words{executable.c_str(), kRecorderWord, nullptr};
  pid_t pid = 0;
  const int code = posix_spawn(&pid, words.front(), &files, &attributes, const_cast<char**>(words.data()), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (code != 0) {
    return Error{os_error("cannot start " + executable, code).message, "keep warpglass's bin/ and lib/ together"};
  }
  reap(pid);  // it leaves the work to a child of its own
  return {};
}

std::string rate_text(std::optional<int> rate_hz) { return rate_hz ? std::to_string(*rate_hz) : ""; }

}  // namespace

Result<RecorderProcess> RecorderProcess::start(const std::string& executable, const Request& request) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) return os_error("cannot make a socket");
  RecorderProcess recorder{FileDescriptor{ends[0]}};
  if (const auto status = spawn_recorder(executable, FileDescriptor{ends[1]}.get()); !status) return status.error();

  say(ends[0], Texts{std::to_string(getpid()), request.path.value_or(""), rate_text(request.counter_rate_hz),
                     rate_text(request.stack_rate_hz)});
  auto texts = recorder.answer();
  if (!texts) return texts.error();
  if (texts->size() < 2) return Error{executable + " is of another release than this library"};
  recorder.pid_ = static_cast<int>(parse_integer((*texts)[0]).value_or(0));
  recorder.path_ = (*texts)[1];
  for (std::size_t at = 2; at + 1 < texts->size(); at += 2) recorder.variables_[(*texts)[at]] = (*texts)[at + 1];
  // Under Yama, only an ancestor may read our stacks without this.
  if (request.stack_rate_hz != 0) prctl(PR_SET_PTRACER, recorder.pid_);
  return recorder;
}

Result<Texts> RecorderProcess::answer() const {
  return hear(socket_.get(), kPatienceWithRecorder).value_or(Error{"the profile's recorder gave no answer in 60 s"});
}

Status RecorderProcess::wait_for_counters() const {
  say(socket_.get(), Texts{"connected"});
  const auto texts = answer();
  return texts ? Status{} : texts.error();
}

void RecorderProcess::announce_stop() const { say(socket_.get(), Texts{"stopping"}); }

Status RecorderProcess::finish() const {
  const auto texts = answer();
  if (!texts) return texts.error();
  if (pid_ > 0) reap(pid_);  // a container's first process adopts it
  return {};
}

}  // namespace warpglass::profile
