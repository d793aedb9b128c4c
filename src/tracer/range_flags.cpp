#include "tracer/range_flags.hpp"

#include <array>

namespace warpglass::tracer {
namespace {

// A flag that finds no place stays set, which only costs a call.
std::array<std::atomic<wire::RangeFlag*>, 8> range_flags;

}  // namespace

void keep_range_flag(wire::RangeFlag* flag) noexcept {
  *flag = 1;
  for (auto& place : range_flags) {
    wire::RangeFlag* found = nullptr;
    if (place.compare_exchange_strong(found, flag) || found == flag) return;
  }
}

void set_range_flags(bool are_ranges_wanted) noexcept {
  const std::uint32_t value = are_ranges_wanted ? 1 : 0;
  for (const auto& place : range_flags) {
    // Every thread reads the line, so it is written only for a change.
    if (wire::RangeFlag* const flag = place; flag && *flag != value) *flag = value;
  }
}

}  // namespace warpglass::tracer
