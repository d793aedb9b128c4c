#include "fuzz/pipeline.hpp"

#include "base/files.hpp"
#include "formats/chrome/writer.hpp"
#include "formats/import.hpp"
#include "formats/tables/writers.hpp"
#include "fuzz/checks.hpp"
#include "report/report.hpp"
#include "support/memory_recording.hpp"

namespace warpglass::fuzz {
namespace {

template <class Row>
bool reads_in_order(const Rows<Row>& rows) {
  Time latest = Time::min();
  return is_accepted(for_each_row(rows, [&](const Row& row) {
    require(row.start >= std::exchange(latest, row.start), "rows come in order of time");
  }));
}

// Rows of one time may change places.
template <class Row>
void require_same_rows(const Rows<Row>& before, const Rows<Row>& after) {
  const std::vector<Row> a = test::all_of(before);
  const std::vector<Row> b = test::all_of(after);
  require(a.size() == b.size(), "an export has every row");
  require(std::is_permutation(a.begin(), a.end(), b.begin()), "an export changes no row");
}

}  // namespace

bool reads_whole(const Reader& reader) {
  return reads_in_order(reader.spans({})) && reads_in_order(reader.events({})) &&
         reads_in_order(reader.allocations({})) && reads_in_order(reader.samples({}));
}

void require_report(const Reader& reader) {
  const Analysis analysis = test::must(analyse(reader));
  require_json(json_report(analysis));
  require_printable(text_report(analysis, {}));
}

void require_round_trip(const Reader& reader) {
  const test::TemporaryDirectory folder;
  std::string json;
  {
    // Text this short is never written out, so it needs no file.
    formats::Output output{-1, false};
    test::must(formats::write_chrome(reader, output));
    if (!output.drain()) return;
    json = std::exchange(output.text(), {});
    for (const char* table : {"spans", "samples"}) test::must(formats::write_csv(reader, table, output));
    require(is_valid_utf8(output.text()), "a CSV is UTF-8");
  }
  require_json(json);

  test::MemoryRecording memory;
  test::must(import_trace(folder.write("export.json", json), memory.sink()));
  const Recording copy = memory.read();
  require_same_rows(reader.spans({}), copy.spans({}));
  require_same_rows(reader.events({}), copy.events({}));
  require_same_rows(reader.allocations({}), copy.allocations({}));
  require_same_rows(reader.samples({}), copy.samples({}));
}

}  // namespace warpglass::fuzz
