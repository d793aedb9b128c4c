#pragma once

#include <csignal>
#include <optional>

#include "base/files.hpp"
#include "base/time.hpp"

namespace warpglass {

// While it lives, the signals that would end us arrive here instead. Make it before any thread.
class SignalInbox {
 public:
  SignalInbox();
  SignalInbox(const SignalInbox&) = delete;
  ~SignalInbox();

  // Returns early, with nothing, when a child ends.
  std::optional<int> wait(Duration longest) const;
  // In a forked child: puts back what we inherited.
  void restore() const;

 private:
  sigset_t inherited_mask_{};
  struct sigaction inherited_child_action_ {};
  FileDescriptor signals_;
};

}  // namespace warpglass
