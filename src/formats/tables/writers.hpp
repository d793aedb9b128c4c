#pragma once

#include "formats/io/output.hpp"
#include "model/reader.hpp"

namespace warpglass::formats {

inline constexpr std::uint32_t kTablesApplicationId = 0x57415254;  // "WART"

// With its line break.
std::string csv_header(std::string_view table);
Status write_csv(const Reader& reader, std::string_view table, Output& output);

// Into an empty file.
Status write_sqlite(const Reader& reader, const std::string& path);

}  // namespace warpglass::formats
