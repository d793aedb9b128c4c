#pragma once

#include "capture/stacks/native/unwinder.hpp"

namespace warpglass::stacks {

// Has the kernel copy a thread's registers and stack once, when it has run a little further. The thread gets no signal
// and is never stopped. A timer that ran all the time would cost it a microsecond at each switch of threads.
class CpuTimer {
 public:
  static Result<CpuTimer> open(std::int64_t tid);

  // Asking again before the copy is there makes the timer slower: it may be firing in vain, within the kernel.
  void ask();
  // Waits a moment for the copy.
  void await() const;
  std::optional<StackCopy> take();

 private:
  struct Unmap {
    void operator()(char* pages) const noexcept;
  };
  CpuTimer(FileDescriptor event, char* pages) : event_(std::move(event)), pages_(pages) {}
  void set_delay(Duration delay);

  FileDescriptor event_;
  std::unique_ptr<char, Unmap> pages_;
  Duration delay_{};
  bool is_asked_ = false;
};

}  // namespace warpglass::stacks
