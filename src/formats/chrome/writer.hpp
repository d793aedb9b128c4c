#pragma once

#include "formats/io/output.hpp"
#include "model/reader.hpp"

namespace warpglass::formats {

// What every export in this format starts with.
inline constexpr std::string_view kChromeExportStart = R"({"warpglass":{"version":)";

Status write_chrome(const Reader& reader, Output& output);

}  // namespace warpglass::formats
