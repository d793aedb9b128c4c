// Other tools' traces. Each part of the input is a file. When the first is "sqlite", the others are the tables of one
// database instead: a name and its columns, then a line for each row, with commas between.

#include <fmt/core.h>

#include "base/decimal.hpp"
#include "base/sqlite.hpp"
#include "formats/import.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/pipeline.hpp"
#include "fuzz/targets.hpp"
#include "support/memory_recording.hpp"

namespace warpglass::fuzz {
namespace {

void add_table(Database& database, std::string_view text) {
  std::string_view head = take_until(text, '\n');
  const std::string table = tame_name(take_until(head, ' '));
  std::vector<std::string> columns;
  for (const std::string_view column : split(head, ',')) columns.push_back('"' + tame_name(column) + '"');
  if (!database.execute(fmt::format("CREATE TABLE \"{}\"({})", table, joined(columns, ",")))) return;

  const std::vector<std::string> marks(columns.size(), "?");
  Statement insert =
      test::must(database.prepare(fmt::format("INSERT INTO \"{}\" VALUES({})", table, joined(marks, ","))));
  while (!text.empty()) {
    std::string_view row = take_until(text, '\n');
    for (std::size_t column = 0; column < columns.size(); ++column) {
      // The last cell takes the rest of the line.
      const std::string_view cell = take_until(row, column + 1 < columns.size() ? ',' : '\n');
      const auto number = parse_integer(cell);
      number ? insert.bind(*number) : cell.empty() ? insert.bind(std::nullopt) : insert.bind(cell);
    }
    test::must(insert.run());
  }
}

TraceFiles write_trace(const test::TemporaryDirectory& folder, std::span<const std::string_view> parts) {
  TraceFiles files;
  if (parts.front() != "sqlite") {
    for (const std::string_view part : parts) files.push_back(folder.write(std::to_string(files.size()), part));
    return files;
  }
  files.push_back(folder.write("export", ""));
  Database database = test::must(Database::open(files.front(), {}));
  test::must(database.execute("PRAGMA page_size = 512; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN"));
  for (const std::string_view table : parts.subspan(1)) add_table(database, table);
  test::must(database.execute("COMMIT"));
  return files;
}

}  // namespace

void try_traces(std::string_view input) {
  const test::TemporaryDirectory folder;
  test::MemoryRecording memory;
  if (!is_accepted(import_trace_files(write_trace(folder, parts_of(input)), memory.sink()))) return;
  const Recording recording = memory.read();
  require(reads_whole(recording), "what an importer gives can be stored");
  require_report(recording);
  require_round_trip(recording);
}

}  // namespace warpglass::fuzz
