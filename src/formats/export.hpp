#pragma once

#include <string>

#include "base/result.hpp"
#include "model/reader.hpp"

namespace warpglass {

enum class ExportFormat : std::uint8_t {
  chrome_json,  // for Perfetto; `import_trace` reads all of it back
  csv,          // one table, with names in place of ids
  sqlite,       // all tables, and views of them
};

struct ExportOptions {
  ExportFormat format{};
  bool gzip = false;            // of JSON and CSV
  std::string table = "spans";  // of CSV
};

// From a name's extension. Empty when it is not one that `export_trace` writes.
std::optional<ExportOptions> export_options_for(std::string_view path);
// The name if it is a table's. The error lists them.
Result<std::string> export_table_named(std::string_view name);
// Whether `export_trace` wrote this file.
bool is_export(const std::string& path);

// Replaces what is at the path, once the export is whole.
Status export_trace(const Reader& reader, const std::string& path, const ExportOptions& options);

}  // namespace warpglass
