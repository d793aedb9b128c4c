#include "capture/program.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>

#include "base/text.hpp"

namespace warpglass {
namespace {

// Returns errno.
int execute(const std::vector<std::string>& command, const Variables& variables) {
  for (const auto& [name, value] : variables)
    value.empty() ? unsetenv(name.c_str()) : setenv(name.c_str(), value.c_str(), 1);
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  execvp(words.front(), words.data());
  return errno;
}

StartFailure failure_to_run(const std::string& program, int code) {
  Error error = os_error("cannot run " + program, code);
  if (program.ends_with(".py") && is_regular_file(program)) {
    error.fix = "name the interpreter, as in: python " + program;
  } else if (code == ENOENT && program.find('/') == std::string::npos && is_regular_file(program)) {
    error.fix = "it is not on the PATH; write ./" + program;
  } else if (code == ENOENT && program.find('=') < program.find_first_of("/ ")) {
    error.fix = "put it before warpglass, or write: -- env " + shell_quoted(program) + " ...";
  } else if (code == ENOENT && contains(program, " ") && !path_exists(program)) {
    error.fix = "if that is a command and its arguments, leave out the quotes";
  }
  return {error, code == ENOENT ? kNotFound : kCannotExecute};
}

}  // namespace

StartFailure replace_process(const std::vector<std::string>& command, const Variables& variables) {
  return failure_to_run(command.front(), execute(command, variables));
}

void end_like(const Ending& ending) {
  if (ending.signal) {
    prctl(PR_SET_DUMPABLE, 0);  // a core of ours would replace the program's
    sigset_t just_that;
    sigemptyset(&just_that);
    sigaddset(&just_that, *ending.signal);
    signal(*ending.signal, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &just_that, nullptr);
    raise(*ending.signal);
  }
  // A container's first process survives its own signals. No exit handlers run: a driver that hangs may have some.
  constexpr int kShellsSignalBase = 128;
  _exit(ending.signal ? kShellsSignalBase + *ending.signal : ending.code.value_or(kOwnFailure));
}

std::optional<StartFailure> Program::start(const std::vector<std::string>& command, const Variables& variables) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return StartFailure{os_error("cannot make a pipe")};
  const FileDescriptor from_child{ends[0]};
  FileDescriptor to_parent{ends[1]};
  pid_ = fork();
  if (pid_ < 0) return StartFailure{os_error("cannot start a process")};
  if (pid_ == 0) {
    inbox_.restore();
    const int code = execute(command, variables);
    _exit(write(to_parent.get(), &code, sizeof code) > 0 ? kNotFound : kOwnFailure);
  }
  to_parent = {};
  int code = 0;
  if (read(from_child.get(), &code, sizeof code) <= 0) return std::nullopt;
  waitpid(pid_, nullptr, 0);
  return failure_to_run(command.front(), code);
}

// As a container's first process, we inherit every process whose parent has gone.
void Program::reap_orphans() const {
  for (siginfo_t info{}; waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0; info = {}) {
    if (info.si_pid == 0 || info.si_pid == pid_) return;
    waitpid(info.si_pid, nullptr, 0);
  }
}

std::optional<Ending> Program::wait(Duration longest) {
  if (const auto signal = inbox_.wait(longest)) {
    const bool has_reached_it = witness_.also_got(*signal) && getpgid(pid_) == getpgrp();
    if (!has_reached_it) kill(pid_, *signal);
  }
  if (getpid() == 1) reap_orphans();
  siginfo_t info{};
  if (waitid(P_PID, pid_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == 0) return std::nullopt;
  return info.si_code == CLD_EXITED ? Ending{.code = info.si_status} : Ending{.signal = info.si_status};
}

}  // namespace warpglass
