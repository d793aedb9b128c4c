#pragma once

// Replaces the program's operator new, so only one file of a program may include this.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace warpglass::test {
inline std::atomic<std::int64_t> allocations;
}

// Weak, since ThreadSanitizer brings its own.
[[gnu::weak]] void* operator new(std::size_t bytes) {
  warpglass::test::allocations.fetch_add(1, std::memory_order_relaxed);
  if (void* memory = std::malloc(std::max<std::size_t>(bytes, 1))) return memory;
  throw std::bad_alloc{};
}
[[gnu::weak]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::weak]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
