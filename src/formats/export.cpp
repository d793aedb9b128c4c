#include "formats/export.hpp"

#include "base/output_file.hpp"
#include "base/sqlite.hpp"
#include "formats/chrome/writer.hpp"
#include "formats/io/input.hpp"
#include "formats/tables/plain_table.hpp"
#include "formats/tables/writers.hpp"

namespace warpglass {
namespace {

Status write_export(const Reader& reader, const OutputFile& file, const ExportOptions& options) {
  if (options.format == ExportFormat::sqlite) return formats::write_sqlite(reader, file.temporary_path());
  formats::Output output{file.descriptor(), options.gzip};
  const Status status = options.format == ExportFormat::csv ? formats::write_csv(reader, options.table, output)
                                                            : formats::write_chrome(reader, output);
  return status ? output.finish() : status;
}

}  // namespace

std::optional<ExportOptions> export_options_for(std::string_view path) {
  const std::string name = lowercased(path);
  const bool gzip = name.ends_with(".gz");
  if (name.ends_with(gzip ? ".json.gz" : ".json")) return ExportOptions{ExportFormat::chrome_json, gzip};
  if (name.ends_with(gzip ? ".csv.gz" : ".csv")) return ExportOptions{ExportFormat::csv, gzip};
  if (name.ends_with(".sqlite") || name.ends_with(".db")) return ExportOptions{ExportFormat::sqlite};
  return std::nullopt;
}

Result<std::string> export_table_named(std::string_view name) {
  const std::vector<std::string> names = formats::plain_table_names();
  if (std::find(names.begin(), names.end(), name) != names.end()) return std::string(name);
  return Error{"there is no table " + std::string(name), "choose one of " + joined(names, ", ")};
}

bool is_export(const std::string& path) {
  const auto input = formats::Input::open(path);
  if (!input) return false;
  const std::string_view start = input->window();
  const std::vector<std::string> tables = formats::plain_table_names();
  return start.starts_with(formats::kChromeExportStart) ||
         sqlite_application_id(start) == formats::kTablesApplicationId ||
         std::any_of(tables.begin(), tables.end(),
                     [&](const std::string& table) { return start.starts_with(formats::csv_header(table)); });
}

Status export_trace(const Reader& reader, const std::string& path, const ExportOptions& options) {
  if (const auto table = export_table_named(options.table); !table) return table.error();
  auto file = OutputFile::create(path);
  if (!file) return file.error();
  const Status status = write_export(reader, *file, options);
  return status ? file->publish() : status.error().while_doing("exporting to " + path);
}

}  // namespace warpglass
