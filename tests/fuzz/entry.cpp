// libFuzzer's way into the target that WARPGLASS_FUZZ_TARGET names.

#include <sys/time.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>

#include "fuzz/targets.hpp"

namespace {

// libFuzzer's own time-out is of the wall clock, which on a busy machine says nothing.
void abort_after_cpu_seconds(int seconds) {
  std::signal(SIGPROF, [](int) { std::abort(); });
  const itimerval timer{.it_value = {.tv_sec = seconds}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  abort_after_cpu_seconds(10);
  warpglass::fuzz::WARPGLASS_FUZZ_TARGET({reinterpret_cast<const char*>(data), size});
  abort_after_cpu_seconds(0);
  return 0;
}
