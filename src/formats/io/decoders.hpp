#pragma once

#include "formats/io/input.hpp"

namespace warpglass::formats {

inline bool is_gzip(std::string_view start) { return start.starts_with("\x1F\x8B"); }
// Reads all members, and as far as it can of a damaged one.
std::unique_ptr<ByteSource> gunzipped(Input packed);

// Of either byte order, with a mark or starting with ASCII.
bool is_utf16(std::string_view start);
std::unique_ptr<ByteSource> from_utf16(Input wide);

}  // namespace warpglass::formats
