#pragma once

// The flags by which programs skip their ranges without a call. Each copy of libwarpglass in the process has one.

#include "wire/marks_table.hpp"

namespace warpglass::tracer {

void keep_range_flag(wire::RangeFlag* flag) noexcept;
void set_range_flags(bool are_ranges_wanted) noexcept;

}  // namespace warpglass::tracer
