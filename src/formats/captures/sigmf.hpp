#pragma once

#include <functional>

#include "formats/captures/layout.hpp"
#include "formats/json/parser.hpp"

namespace warpglass::formats {

inline constexpr std::int64_t kMostMetadataBytes = 64 << 20;

// As UTF-8 without a byte order mark.
Result<std::string> read_metadata_text(const Region& file);
// An object, which lives as long as the parser.
Result<const JsonValue*> parse_metadata(JsonParser& parser, std::string_view text);

// Fails unless the file has this SHA-512, in hexadecimal of either case.
Status check_sha512(const Region& file, std::string_view expected, std::string_view what);

// Gives the file of this name beside the metadata, on disk or in an archive.
using OpenSibling = std::function<Result<Region>(const std::string& name)>;

// `name` is the recording's, without folders or a suffix.
Result<CaptureLayout> read_sigmf(const Region& metadata, const std::string& name, const OpenSibling& open_sibling,
                                 const CaptureOptions& options);

}  // namespace warpglass::formats
