#pragma once

#include <cstdint>
#include <limits>

#include "base/time.hpp"

namespace warpglass {

// For totals of what files and other processes claim, which may be anything.
constexpr void add_saturating(std::int64_t& total, std::int64_t amount) {
  using Limits = std::numeric_limits<std::int64_t>;
  if (__builtin_add_overflow(total, amount, &total)) total = amount > 0 ? Limits::max() : Limits::min();
}

constexpr void add_saturating(Duration& total, Duration amount) {
  std::int64_t count = total.count();
  add_saturating(count, amount.count());
  total = Duration{count};
}

// Differences that undo each other whatever the values are.
constexpr std::int64_t wrapping_sum(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) + static_cast<std::uint64_t>(b));
}

constexpr std::int64_t wrapping_difference(std::int64_t a, std::int64_t b) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(a) - static_cast<std::uint64_t>(b));
}

template <class Integer>
constexpr Integer divided_up(Integer value, Integer divisor) {
  return (value + divisor - 1) / divisor;
}

template <class Integer>
constexpr Integer rounded_up(Integer value, Integer multiple) {
  return divided_up(value, multiple) * multiple;
}

}  // namespace warpglass
