#pragma once

#include "capture/stacks/native/unwinder.hpp"

namespace warpglass::stacks {

// Has the kernel copy a thread's registers and stack each time that it has run for a period. The thread gets no signal
// and is never stopped, and the timer goes away with us.
class CpuTimer {
 public:
  static Result<CpuTimer> start(std::int64_t tid, Duration period);

  std::vector<StackCopy> take();

 private:
  struct Unmap {
    void operator()(char* pages) const noexcept;
  };
  explicit CpuTimer(char* pages) : pages_(pages) {}

  std::unique_ptr<char, Unmap> pages_;
};

}  // namespace warpglass::stacks
