#pragma once

#include <sys/types.h>

#include "base/files.hpp"

namespace warpglass {

// A signal sent to our whole process group or job has reached the program already, and a second SIGTERM often means
// "stop checkpointing". The kernel does not say to whom a signal was sent, so a child that does nothing stands beside
// us: if it got the signal too, everyone did.
class SignalWitness {
 public:
  // With the signals of interest blocked, and before there are threads.
  SignalWitness();
  SignalWitness(const SignalWitness&) = delete;
  ~SignalWitness();

  bool also_got(int signal) const;

 private:
  pid_t pid_ = -1;
  FileDescriptor socket_;
};

}  // namespace warpglass
