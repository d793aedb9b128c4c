#pragma once

#include <map>
#include <string>
#include <vector>

#include "capture/signal_inbox.hpp"
#include "capture/signal_witness.hpp"

namespace warpglass {

// As `env` has them.
inline constexpr int kOwnFailure = 125;
inline constexpr int kCannotExecute = 126;
inline constexpr int kNotFound = 127;

// What to change in the environment. Empty text removes a variable.
using Variables = std::map<std::string, std::string>;

struct StartFailure {
  Error error;
  int status = kOwnFailure;
};

// Becomes the program. Returns only when that fails.
StartFailure replace_process(const std::vector<std::string>& command, const Variables& variables);

struct Ending {
  std::optional<int> code;
  std::optional<int> signal;
};

// Ends this process in the same way, so that a shell or a batch system sees no difference.
[[noreturn]] void end_like(const Ending& ending);

// A child that has our terminal, our streams and our process group, and gets the signals that are sent to us.
class Program {
 public:
  // Before there are threads.
  std::optional<StartFailure> start(const std::vector<std::string>& command, const Variables& variables);

  std::int64_t pid() const { return pid_; }
  // Waits so long at most. The program stays in /proc once it has ended, for a last reading of its CPU use.
  std::optional<Ending> wait(Duration longest);

 private:
  void reap_orphans() const;

  SignalInbox inbox_;
  SignalWitness witness_;
  pid_t pid_ = -1;
};

}  // namespace warpglass
