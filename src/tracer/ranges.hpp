#pragma once

// The ranges of libwarpglass. These two calls are the only ones of the tracer whose nanoseconds are counted.

#include <cstdint>

namespace warpglass::tracer {

std::uint64_t begin_marked_range(const char* name, std::uint32_t number_of_name) noexcept;
void end_marked_range(std::uint64_t range) noexcept;

}  // namespace warpglass::tracer
