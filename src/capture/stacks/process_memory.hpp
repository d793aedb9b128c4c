#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/proc.hpp"
#include "base/result.hpp"

namespace warpglass::stacks {

using Address = std::uint64_t;

// Empty when the value does not lie wholly within the bytes.
template <class T>
std::optional<T> value_in(std::string_view bytes, std::size_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(T)) return std::nullopt;
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

// What a piece of memory held when it was read.
struct Excerpt {
  Address address = 0;
  std::string bytes;
};

// Another process's memory, read while it runs. Nothing in it can be trusted, nor expected to stay.
class ProcessMemory {
 public:
  explicit ProcessMemory(std::int64_t pid) : pid_(pid) {}

  // Shorter than asked where the mapping ends.
  std::string up_to(Address address, std::size_t size) const;
  std::optional<Excerpt> excerpt(Address address, std::size_t size) const;
  template <class T>
  std::optional<T> value(Address address) const {
    return value_in<T>(up_to(address, sizeof(T)), 0);
  }
  bool still_holds(std::span<const Excerpt* const> excerpts) const;

  // Why the system forbids reading, and what would allow it. A process that has ended is not refused.
  std::optional<Error> refusal() const;

 private:
  std::int64_t pid_;
};

// Reads each page once, which saves system calls and gives neighbouring values from nearly the same instant.
class PageCache {
 public:
  explicit PageCache(ProcessMemory memory) : memory_(memory) {}

  template <class T>
  std::optional<T> value(Address address) {
    const auto [page, is_new] = pages_.try_emplace(address / kPageBytes);
    if (is_new) page->second = memory_.up_to(page->first * kPageBytes, kPageBytes);
    return value_in<T>(page->second, address % kPageBytes);
  }

 private:
  static constexpr std::size_t kPageBytes = 4096;

  ProcessMemory memory_;
  std::unordered_map<Address, std::string> pages_;
};

// For a kernel.yama.ptrace_scope above 0.
Error ptrace_scope_refusal(std::int64_t scope);

// The numbers after "KEY:" in a status file of /proc.
std::vector<std::int64_t> status_numbers(const std::string& path, std::string_view key);
// A number under /proc/sys/kernel.
std::optional<std::int64_t> kernel_setting(const std::string& name);

}  // namespace warpglass::stacks
