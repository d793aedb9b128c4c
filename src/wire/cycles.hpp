#pragma once

// The processor's time-stamp counter takes under half the time of CLOCK_MONOTONIC to read. Ranges are stamped with it,
// and the recorder converts.

#include <cstdint>

#include "base/time.hpp"

namespace warpglass::wire {

inline std::int64_t read_cycles() {
#ifdef __x86_64__
  return static_cast<std::int64_t>(__builtin_ia32_rdtsc());
#else
  return nanoseconds(now());
#endif
}

// Whether the kernel keeps its own time by that counter, which it does only when all cores agree on it and its rate is
// fixed.
bool are_cycles_steady();

struct CyclePair {
  std::int64_t cycles = 0;
  std::int64_t time = 0;
};

CyclePair read_cycle_pair();

}  // namespace warpglass::wire
