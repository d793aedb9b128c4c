#pragma once

// The tracer's part in a profile that the program starts itself. One thread at a time calls these.

namespace warpglass::tracer {

// Gives null, or why not.
const char* start_own_profile(const char* address) noexcept;
void stop_own_profile() noexcept;

}  // namespace warpglass::tracer
