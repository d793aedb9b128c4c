#pragma once

#include <pthread.h>

#include <cerrno>

namespace warpglass::tracer {

// For system calls on one of the program's threads. It keeps the thread's errno, and puts off its cancellation, which
// would end the process if it unwound into one of our guards.
class QuietVisit {
 public:
  QuietVisit() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation_); }
  QuietVisit(const QuietVisit&) = delete;
  ~QuietVisit() {
    pthread_setcancelstate(cancellation_, nullptr);
    errno = error_;
  }

 private:
  int error_ = errno;
  int cancellation_ = PTHREAD_CANCEL_ENABLE;
};

}  // namespace warpglass::tracer
