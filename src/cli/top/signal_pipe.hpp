#pragma once

#include <csignal>
#include <map>

#include "base/files.hpp"

namespace warpglass::top {

// While it lives, the signals that end, stop or resize a full-screen program arrive on a descriptor, whichever thread
// they hit. Make it before curses starts, which then installs no handlers of its own. There can be only one.
class SignalPipe {
 public:
  SignalPipe();
  SignalPipe(const SignalPipe&) = delete;
  ~SignalPipe();

  int descriptor() const { return reader_.get(); }
  std::optional<int> take() const;
  // Does what Ctrl-Z would have done, and returns when the shell resumes us.
  static void suspend();

 private:
  FileDescriptor reader_;
  FileDescriptor writer_;
  std::map<int, struct sigaction> inherited_;
};

}  // namespace warpglass::top
