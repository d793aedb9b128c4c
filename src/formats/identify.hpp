#pragma once

#include <cstdint>
#include <string>

#include "base/result.hpp"

namespace warpglass::formats {

enum class TraceFormat : std::uint8_t { chrome_json, rocprof_json, rocprof_csv, sqlite };

// From the first bytes of a file. The error says what else it seems to be, and what to do with that.
Result<TraceFormat> identify(std::string_view start, const std::string& path);

Error not_a_trace(std::string_view why);

}  // namespace warpglass::formats
