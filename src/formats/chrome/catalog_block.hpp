#pragma once

// The "warpglass" member of an exported trace: the catalog, which PyTorch's schema has no place for. Events spell
// out their names and shapes too, but with these every id comes back as it was, and so does the order of ties in
// reports.

#include "base/json_writer.hpp"
#include "formats/io/output.hpp"
#include "formats/json/scanner.hpp"
#include "model/catalog.hpp"

namespace warpglass::formats {

inline constexpr std::string_view kCatalogBlockKey = "warpglass";

void write_catalog_block(const Catalog& catalog, JsonWriter& json, Output& output);
// Into an empty catalog, where the rows get the ids that they had.
Status read_catalog_block(JsonScanner& json, Catalog& catalog);

}  // namespace warpglass::formats
