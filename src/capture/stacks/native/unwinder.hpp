#pragma once

#include "capture/stacks/address_space.hpp"
#include "capture/stacks/messages.hpp"

namespace warpglass::stacks {

#ifdef __x86_64__
inline constexpr bool kCanUnwind = true;
#else
inline constexpr bool kCanUnwind = false;
#endif

// How much of a stack is copied at the instant of a sample.
inline constexpr std::size_t kCopiedStackBytes = 16 << 10;

struct Registers {
  Address pc = 0;
  Address sp = 0;
  std::optional<Address> fp;  // the kernel does not tell a waiting thread's
};

struct StackCopy {
  Time time;
  Registers registers;
  std::string bytes;  // from the stack pointer up
};

struct Unwound {
  std::vector<Site> sites;  // innermost first
  bool met_unknown_code = false;
};

// Frames beyond the copy are read from the process, and kept only if they lead to the thread's first frame.
Unwound unwind(const StackCopy& copy, const ProcessMemory& memory, AddressSpace& space);

}  // namespace warpglass::stacks
