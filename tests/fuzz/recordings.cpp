// Recordings, spelled out as text, since a change to a real one only ever fails a checksum. The first part is
// "memory", or "file CUT AT BYTE": a .warp that loses its last CUT bytes and has BYTE written at AT. Each other part is
// a chunk. Its first line is "TABLE ROWS FIRST LAST BUCKET IS_THINNED", where a LAST of 0 stands for any time.
// Then a line for each column, of the roll-ups once a line has given "rollups COUNT":
//
//   NAME i 1 2 3      integers              NAME t a|b|c      texts
//   NAME d 0.5 nan    doubles               NAME h 0 1 2 3    the four bytes of a header, then integers

#include <charconv>
#include <set>

#include "fuzz/checks.hpp"
#include "fuzz/pipeline.hpp"
#include "fuzz/targets.hpp"
#include "model/merge.hpp"
#include "store/chunk_file.hpp"
#include "store/column_codec.hpp"
#include "support/memory_recording.hpp"

namespace warpglass::fuzz {
namespace {

// More are only slower.
constexpr std::int64_t kMostSpelledRows = 300;

double double_in(std::string_view word) {
  double value = 0;
  std::from_chars(word.begin(), word.end(), value);
  return value;
}

// A column of fewer values than rows repeats them.
template <class Value, class Read>
std::string encoded_column(std::string_view name, std::string_view cells, std::int64_t rows, Read read) {
  std::vector<Value> values;
  const auto count = static_cast<std::size_t>(std::clamp<std::int64_t>(rows, 1, kMostSpelledRows));
  for (std::string_view rest; values.size() < count; values.emplace_back(read(rest))) {
    if (rest.empty()) rest = cells;
  }
  ColumnWriter writer;
  writer.add(name, values);
  return writer.take();
}

std::string spelled_column(std::string_view line, std::int64_t rows) {
  const std::string_view name = take_until(line, ' ').substr(0, 100);
  const std::string_view type = take_until(line, ' ');
  if (type == "i") return encoded_column<std::int64_t>(name, line, rows, take_number);
  if (type == "t")
    return encoded_column<std::string>(name, line, rows, [](std::string_view& rest) { return take_until(rest, '|'); });
  if (type == "d")
    return encoded_column<double>(name, line, rows, [](auto& rest) { return double_in(take_until(rest, ' ')); });
  if (type != "h") return std::string(line);

  std::string header(4, '\0');
  for (char& byte : header) byte = static_cast<char>(take_number(line));
  std::string column = encoded_column<std::int64_t>(name, line, rows, take_number);
  const std::size_t frame = column.find("\x28\xB5\x2F\xFD", name.size() + header.size());
  return frame == std::string::npos ? column : column.replace(frame - header.size(), header.size(), header);
}

Chunk spelled_chunk(std::string_view text) {
  std::string_view head = take_until(text, '\n');
  Chunk chunk{{.table = std::string(take_until(head, ' ')),
               .rows = take_number(head),
               .first = time_at(take_number(head)),
               .last = time_at(take_number(head)),
               .bucket_width = Duration{take_number(head)},
               .is_thinned = take_number(head) != 0}};
  if (chunk.info.last == Time{}) chunk.info.last = time_at(kMaxNanoseconds);
  if (chunk.info.rows <= static_cast<std::int64_t>(kMostChunkRows))
    chunk.info.rows = std::min(chunk.info.rows, kMostSpelledRows);
  std::string* bytes = &chunk.data;
  for (std::int64_t rows = chunk.info.rows; !text.empty();) {
    std::string_view line = take_until(text, '\n');
    if (line.starts_with("rollups ")) {
      take_until(line, ' ');
      rows = std::min(take_number(line), kMostSpelledRows);
      bytes = &(chunk.rollups = std::to_string(rows) + ":");
    } else {
      *bytes += spelled_column(line, rows);
    }
  }
  return chunk;
}

Result<Recording> through_file(const std::vector<Chunk>& chunks, std::string_view damage,
                               const test::TemporaryDirectory& folder) {
  {
    const auto file = test::must(ChunkFile::create(folder.path("whole.warp")));
    test::must(file->append(chunks));
    test::must(file->close(true, 0));
  }
  std::string bytes = test::contents_of(folder.path("whole.warp"));
  bytes.resize(bytes.size() - static_cast<std::size_t>(take_number(damage)) % bytes.size());
  const std::size_t at = static_cast<std::size_t>(take_number(damage)) % bytes.size();
  if (at > 0) bytes[at] = static_cast<char>(take_number(damage));
  auto file = ChunkFile::open(folder.write("damaged.warp", bytes));
  return file ? Recording::open(std::move(*file)) : file.error();
}

Result<Recording> through_memory(std::vector<Chunk> chunks) {
  const auto memory = std::make_shared<MemoryChunks>();
  memory->commit(std::move(chunks));
  return Recording::open(memory);
}

void require_sound_rollups(const Result<std::vector<Rollup>>& rollups, std::size_t id_limit) {
  if (!is_accepted(rollups)) return;
  for (const Rollup& rollup : *rollups)
    require(rollup.key < id_limit && rollup.count >= 0 && rollup.covered >= Duration{}, "a roll-up is in range");
}

// An export knows a series by its source and name, which is all that any writer of ours needs.
bool has_series_as_written(const Reader& reader) {
  const Catalog& catalog = reader.catalog();
  std::set<std::pair<SourceId, std::string>> named;
  for (const Series& series : catalog.series) {
    if (!named.emplace(series.source, series.name).second || series.name == "interval_us") return false;
  }
  for (const Sample& sample : test::all_of(reader.samples({}))) {
    for (const SeriesValue& value : sample.values) {
      if (catalog.series[value.series].source != sample.source) return false;
    }
  }
  return true;
}

}  // namespace

void try_recordings(std::string_view input) {
  const std::vector<std::string_view> parts = parts_of(input);
  std::vector<Chunk> chunks;
  for (const std::string_view part : std::span{parts}.subspan(1)) chunks.push_back(spelled_chunk(part));
  const test::TemporaryDirectory folder;
  std::string_view place = parts.front();
  const auto recording =
      take_until(place, ' ') == "file" ? through_file(chunks, place, folder) : through_memory(chunks);
  if (!is_accepted(recording)) return;

  require(recording->row_count() >= 0, "rows can be counted");
  constexpr Duration kCoarse{kMaxNanoseconds / 16};
  require_sound_rollups(recording->span_rollups({}, kCoarse), recording->catalog().tracks.id_limit());
  require_sound_rollups(recording->sample_rollups({}, kCoarse), recording->catalog().series.id_limit());
  if (!reads_whole(*recording)) return;
  require_report(*recording);

  test::MemoryRecording memory;
  test::must(Merger{memory.sink()}.add(*recording));
  const Recording copy = memory.read();
  require(reads_whole(copy), "a copy of a recording can be read");
  if (has_series_as_written(copy)) require_round_trip(copy);
}

}  // namespace warpglass::fuzz
