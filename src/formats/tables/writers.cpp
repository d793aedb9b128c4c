#include "formats/tables/writers.hpp"

#include <fmt/format.h>

#include "base/csv.hpp"
#include "base/sqlite.hpp"
#include "formats/tables/plain_table.hpp"

namespace warpglass::formats {
namespace {

constexpr const char* kViews = R"(
CREATE VIEW timeline AS
  SELECT spans.kind, names.text AS name, start_ns, duration_ns, start_ns + duration_ns AS end_ns, pid, rank,
    device_index, tracks.number AS thread_or_stream, link, bytes, shape
  FROM spans LEFT JOIN names ON names.id = spans.name LEFT JOIN tracks ON tracks.id = track
    LEFT JOIN processes ON processes.id = tracks.process LEFT JOIN devices ON devices.id = tracks.device;
CREATE VIEW kernels AS
  SELECT name, count(*) AS count, sum(duration_ns) AS total_ns, min(duration_ns) AS min_ns,
    avg(duration_ns) AS mean_ns, max(duration_ns) AS max_ns
  FROM timeline WHERE kind = 'kernel' GROUP BY name ORDER BY total_ns DESC;
CREATE VIEW launches AS
  SELECT work.kind, work.name, work.start_ns, work.duration_ns, work.device_index, call.name AS call,
    call.start_ns AS call_start_ns, work.start_ns - call.start_ns AS delay_ns
  FROM timeline AS work JOIN timeline AS call ON call.link = work.link AND call.kind = 'call'
  WHERE work.kind IN ('kernel', 'copy', 'set');
CREATE VIEW readings AS
  SELECT series.name, value, unit, start_ns, duration_ns, device_index, sources.name AS source
  FROM samples JOIN series ON series.id = samples.series LEFT JOIN sources ON sources.id = samples.source
    LEFT JOIN devices ON devices.id = sources.device;
)";

void append_cell(std::string& line, const Cell& cell) {
  if (const auto* text = std::get_if<std::string_view>(&cell)) line += csv_text(*text);
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) line += fmt::format_int{*integer}.c_str();
  if (const auto* real = std::get_if<double>(&cell)) line += fmt::format("{}", *real);
}

struct Bind {
  void operator()(std::monostate) const { statement.bind(std::nullopt); }
  void operator()(auto value) const { statement.bind(value); }

  Statement& statement;
};

Status write_table(const Reader& reader, const std::string& table, Database& database) {
  std::vector<std::string> definitions;
  for (const PlainColumn& column : plain_columns(table, References::ids)) {
    definitions.push_back(fmt::format("{} {}", column.name, column.sql_type));
  }
  Status written = database.execute(fmt::format("CREATE TABLE {}({})", table, joined(definitions, ", ")));
  if (!written) return written;
  const std::vector<std::string> parameters(definitions.size(), "?");
  auto insert = database.prepare(fmt::format("INSERT INTO {} VALUES({})", table, joined(parameters, ", ")));
  if (!insert) return insert.error();

  const Status read = for_each_plain_row(reader, table, References::ids, [&](std::span<const Cell> cells) {
    for (const Cell& cell : cells) std::visit(Bind{*insert}, cell);
    written = insert->run();
    return static_cast<bool>(written);
  });
  return read ? written : read;
}

}  // namespace

std::string csv_header(std::string_view table) {
  std::vector<std::string> names;
  for (const PlainColumn& column : plain_columns(table, References::names)) names.emplace_back(column.name);
  return joined(names, ",") + '\n';
}

Status write_csv(const Reader& reader, std::string_view table, Output& output) {
  std::string& text = output.text();
  text += csv_header(table);
  return for_each_plain_row(reader, table, References::names, [&](std::span<const Cell> cells) {
    for (const Cell& cell : cells) {
      append_cell(text, cell);
      text += ',';
    }
    text.back() = '\n';
    return output.drain();
  });
}

Status write_sqlite(const Reader& reader, const std::string& path) {
  auto database = Database::open(path, Duration{});
  if (!database) return database.error();
  // The file gets its name only once it is whole, so it needs no journal.
  Status status = database->execute(fmt::format(
      "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA application_id = {}; BEGIN", kTablesApplicationId));
  for (const std::string& table : plain_table_names()) {
    if (status) status = write_table(reader, table, *database);
  }
  if (status) status = database->execute(kViews);
  return status ? database->execute("COMMIT") : status;
}

}  // namespace warpglass::formats
