#include "store/chunk_codec.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/decimal.hpp"
#include "store/row_codec.hpp"

namespace warpglass {
namespace {

// A roll-up costs about as much as five spans. A chunk with too few rows to need one is folded when it is read.
constexpr std::int64_t kRowsPerBucket = 128;
constexpr std::int64_t kLeastBuckets = 2;
constexpr std::size_t kUsualSeries = 32;
constexpr std::string_view kSeriesPrefix = "series.";
// A few bytes can claim any number of equal values. These are more than a recorder or an importer writes.
constexpr std::size_t kMostChunkValues = 1 << 25;
constexpr std::size_t kMostCatalogBytes = 1 << 30;

// Replaces the times and link of each span by their difference from a prediction, or restores them. A span tends to
// start soon after the one before it ended, and to last as long as the last one of its name and shape.
class SpanPredictor {
 public:
  void subtract(Span& span) {
    const Span actual = span;
    apply(span, wrapping_difference);
    learn(actual);
  }
  void restore(Span& span) {
    apply(span, wrapping_sum);
    learn(span);
  }

 private:
  static constexpr int kSlotBits = 12;

  Duration& last_duration_like(const Span& span) {
    const auto hash = static_cast<std::uint32_t>((index_of(span.name) * 1021 + index_of(span.shape)) * 2654435761U);
    return durations_[hash >> (32 - kSlotBits)];
  }
  template <class Combine>
  void apply(Span& span, Combine combine) {
    span.start = time_at(combine(nanoseconds(span.start), previous_end_));
    span.duration = Duration{combine(span.duration.count(), last_duration_like(span).count())};
    span.link = Link{combine(static_cast<std::int64_t>(span.link), previous_link_)};
  }
  void learn(const Span& span) {
    previous_end_ = wrapping_sum(nanoseconds(span.start), span.duration.count());
    previous_link_ = static_cast<std::int64_t>(span.link);
    last_duration_like(span) = span.duration;
  }

  std::int64_t previous_end_ = 0;
  std::int64_t previous_link_ = 0;
  std::vector<Duration> durations_ = std::vector<Duration>(1 << kSlotBits);
};

template <class Row>
void sort_by_time(typename std::vector<Row>::iterator first, typename std::vector<Row>::iterator last) {
  const auto order = [](const Row& a, const Row& b) { return comes_before(a, b); };
  if (!std::is_sorted(first, last, order)) std::stable_sort(first, last, order);
}

// Groups spans by track, each group in order of time. They mostly arrive in that order already, but for ranges, which
// come when they end and so get groups of their own.
std::vector<Span> grouped(const std::vector<Span>& rows) {
  const auto group_of = [](const Span& span) { return std::pair{span.track, span.kind == SpanKind::range}; };
  std::map<std::pair<TrackId, bool>, std::ptrdiff_t> ends;
  for (const Span& span : rows) ++ends[group_of(span)];
  std::ptrdiff_t position = 0;
  for (auto& [group, size] : ends) position += std::exchange(size, position);
  std::vector<Span> sorted(rows.size());
  for (const Span& span : rows) sorted[ends[group_of(span)]++] = span;
  position = 0;
  for (const auto& [group, end] : ends)
    sort_by_time<Span>(sorted.begin() + std::exchange(position, end), sorted.begin() + end);
  return sorted;
}

template <class Row>
Chunk describe(std::string_view table, const std::vector<Row>& rows) {
  ChunkInfo info{0, std::string(table), static_cast<std::int64_t>(rows.size()), rows.front().start, rows.front().end()};
  for (const Row& row : rows) {
    info.first = std::min(info.first, row.start);
    info.last = std::max(info.last, row.end());
  }
  return {std::move(info)};
}

bool is_sound_rollup(const Rollup& rollup) {
  const Candle& candle = rollup.candle;
  // The first bucket starts before the first row.
  return rollup.start >= time_at(-2 * kMaxNanoseconds) && rollup.start <= time_at(2 * kMaxNanoseconds) &&
         rollup.count >= 0 && rollup.count <= static_cast<std::int64_t>(kMostChunkValues) &&
         rollup.covered >= Duration{} && rollup.covered.count() <= kMaxNanoseconds && std::isfinite(candle.first) &&
         std::isfinite(candle.min) && std::isfinite(candle.max) && std::isfinite(candle.last);
}

template <class Row>
void add_rollups(Chunk& chunk, const std::vector<Row>& rows, std::int64_t rows_per_bucket) {
  const std::int64_t buckets = chunk.info.rows / rows_per_bucket;
  if (buckets < kLeastBuckets) return;
  chunk.info.bucket_width = bucket_width_for((chunk.info.last - chunk.info.first) / buckets * 2);
  RollupBuilder builder{chunk.info.bucket_width};
  for (const Row& row : rows) builder.add(row);
  const std::vector<Rollup> rollups = builder.take();
  if (rollups.size() > kMostChunkRows || !std::all_of(rollups.begin(), rollups.end(), is_sound_rollup)) {
    chunk.info.bucket_width = {};
    return;
  }
  ColumnWriter writer;
  write_rows<Rollup>(rollups, writer);
  chunk.rollups = std::to_string(rollups.size()) + ":" + writer.take();
}

template <class Row>
Chunk encode_plain(std::string_view table, std::vector<Row>& rows) {
  sort_by_time<Row>(rows.begin(), rows.end());
  Chunk chunk = describe(table, rows);
  ColumnWriter writer;
  write_rows<Row>(rows, writer);
  chunk.data = writer.take();
  return chunk;
}

template <class Row>
Result<ColumnReader> read_plain(std::int64_t count, std::string_view data, std::vector<Row>& rows) {
  if (count < 0 || count > static_cast<std::int64_t>(kMostChunkRows)) return damaged_chunk("a chunk is too long");
  auto reader = ColumnReader::open(data, count);
  if (!reader) return reader;
  rows.assign(count, Row{});
  if (auto status = read_rows(*reader, rows); !status) return status.error();
  return reader;
}

template <class Rows>
Status check(const Catalog& catalog, const Rows& rows) {
  bool sound = true;
  for (const auto& row : rows) {
    for_each_column(row, [&](const char*, const auto& field) { sound &= is_sound(catalog, field); });
  }
  return sound ? Status{} : damaged_chunk("a row holds a value that is out of range");
}

// A cursor counts on the index to say where a chunk's rows lie.
template <class Row>
Status check_timeline(const ChunkInfo& info, const Catalog& catalog, const std::vector<Row>& rows) {
  if (auto status = check(catalog, rows); !status) return status;
  const auto is_within = [&](const Row& row) { return row.start >= info.first && row.end() <= info.last; };
  return std::all_of(rows.begin(), rows.end(), is_within) ? Status{} : damaged_chunk("a row lies outside its chunk");
}

template <class Row>
Status decode_plain(const ChunkInfo& info, std::string_view data, const Catalog& catalog, std::vector<Row>& rows) {
  const auto reader = read_plain(info.rows, data, rows);
  return reader ? check_timeline(info, catalog, rows) : reader.error();
}

// Gives the bytes that the row then takes.
template <class Row>
std::size_t repair_texts(Row& row) {
  std::size_t bytes = sizeof row;
  for_each_column(row, [&]<class Field>(const char*, Field& field) {
    if constexpr (std::is_same_v<Field, std::string>) {
      if (!is_valid_utf8(field)) field = repaired_utf8(field);
      bytes += field.size();
    }
  });
  return bytes;
}

template <class Id, class Row>
Status apply_changes(const ChunkInfo& info, ChunkSource& source, Table<Id, Row>& table, std::size_t& catalog_bytes) {
  const auto data = source.read(info.id, ChunkPart::data);
  if (!data) return data.error();
  std::vector<Row> rows;
  const auto reader = read_plain(info.rows, *data, rows);
  if (!reader) return reader.error();
  Integers ids;
  if (auto status = reader->read("id", ids); !status) return status;
  for (std::size_t row = 0; row < ids.size(); ++row) {
    const auto index = static_cast<std::size_t>(ids[row]);
    if (index == 0 || index > table.id_limit()) return damaged_chunk("a table has a gap");
    catalog_bytes += repair_texts(rows[row]);
    if (index == table.id_limit()) {
      table.add(std::move(rows[row]));
    } else {
      Row replaced = std::exchange(table.edit(static_cast<Id>(index)), std::move(rows[row]));
      catalog_bytes -= repair_texts(replaced);
    }
    if (catalog_bytes > kMostCatalogBytes) return Error{"its catalog is larger than the limit of 1 GiB"};
  }
  return {};
}

}  // namespace

Chunk encode_chunk(std::vector<Span> rows) {
  rows = grouped(rows);
  const bool are_long =
      std::all_of(rows.begin(), rows.end(), [](const Span& span) { return span.duration >= kLongSpan; });
  Chunk chunk = describe(are_long ? kLongSpansTable : kSpansTable, rows);
  std::int64_t tracks = 1;
  for (std::size_t row = 1; row < rows.size(); ++row) tracks += rows[row].track != rows[row - 1].track ? 1 : 0;
  add_rollups(chunk, rows, kRowsPerBucket * tracks);

  SpanPredictor predictor;
  for (Span& span : rows) predictor.subtract(span);
  ColumnWriter writer;
  write_rows<Span>(rows, writer);
  chunk.data = writer.take();
  return chunk;
}

Chunk encode_chunk(std::vector<Event> rows) { return encode_plain(kEventsTable, rows); }

Chunk encode_chunk(std::vector<Allocation> rows) { return encode_plain(kAllocationsTable, rows); }

Chunk encode_chunk(std::vector<Sample> rows) {
  Chunk chunk = encode_plain(kSamplesTable, rows);
  add_rollups(chunk, rows, kRowsPerBucket);
  std::map<SeriesId, std::vector<double>> columns;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const auto& [series, value] : rows[row].values) {
      columns.try_emplace(series, rows.size(), std::numeric_limits<double>::quiet_NaN()).first->second[row] = value;
    }
  }
  ColumnWriter writer;
  for (const auto& [series, values] : columns) {
    writer.add(std::string(kSeriesPrefix) + std::to_string(index_of(series)), values);
  }
  chunk.data += writer.take();
  return chunk;
}

Status decode_chunk(const ChunkInfo& info, std::string_view data, const Catalog& catalog, std::vector<Span>& rows) {
  if (const auto reader = read_plain(info.rows, data, rows); !reader) return reader.error();
  SpanPredictor predictor;
  for (Span& span : rows) predictor.restore(span);
  return check_timeline(info, catalog, rows);
}

Status decode_chunk(const ChunkInfo& info, std::string_view data, const Catalog& catalog, std::vector<Event>& rows) {
  return decode_plain(info, data, catalog, rows);
}

Status decode_chunk(const ChunkInfo& info, std::string_view data, const Catalog& catalog,
                    std::vector<Allocation>& rows) {
  return decode_plain(info, data, catalog, rows);
}

Status decode_chunk(const ChunkInfo& info, std::string_view data, const Catalog& catalog, std::vector<Sample>& rows) {
  const auto reader = read_plain(info.rows, data, rows);
  if (!reader) return reader.error();
  std::map<SeriesId, std::string_view> columns;
  for (const std::string_view name : reader->names()) {
    if (!name.starts_with(kSeriesPrefix)) continue;
    const auto series = static_cast<SeriesId>(parse_integer(name.substr(kSeriesPrefix.size())).value_or(0));
    if (!is_set(series) || !catalog.series.holds(series)) return damaged_chunk("a column is of no known series");
    columns[series] = name;
  }
  if (columns.size() * rows.size() > kMostChunkValues) return damaged_chunk("a chunk has too many values");
  for (Sample& row : rows) row.values.reserve(std::min(columns.size(), kUsualSeries));
  std::vector<double> values;
  for (const auto& [series, name] : columns) {
    if (auto status = reader->read(name, values); !status) return status;
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (std::isfinite(values[row])) rows[row].values.push_back({series, values[row]});
    }
  }
  return check_timeline(info, catalog, rows);
}

Result<std::vector<Rollup>> decode_rollups(std::string_view bytes) {
  const std::size_t colon = bytes.find(':');
  std::vector<Rollup> rollups;
  const auto reader = read_plain(parse_integer(bytes.substr(0, colon)).value_or(-1), bytes.substr(colon + 1), rollups);
  if (!reader) return reader.error();
  if (!std::all_of(rollups.begin(), rollups.end(), is_sound_rollup)) return damaged_chunk("a roll-up is out of range");
  return rollups;
}

std::vector<Chunk> encode_catalog_changes(Catalog& catalog) {
  std::vector<Chunk> chunks;
  for_each_table(catalog, [&]<class Id, class Row>(const char* name, Table<Id, Row>& table) {
    const std::vector<Id> changed = table.take_changes();
    for (std::size_t first = 0; first < changed.size(); first += kMostChunkRows) {
      Integers ids;
      std::vector<Row> rows;
      for (std::size_t at = first; at < std::min(first + kMostChunkRows, changed.size()); ++at) {
        ids.push_back(to_cell(changed[at]));
        rows.push_back(table[changed[at]]);
      }
      ColumnWriter writer;
      writer.add("id", ids);
      write_rows<Row>(rows, writer);
      chunks.push_back({{0, name, static_cast<std::int64_t>(rows.size())}, "", writer.take()});
    }
  });
  return chunks;
}

Result<Catalog> decode_catalog(const std::vector<ChunkInfo>& chunks, ChunkSource& source) {
  Catalog catalog;
  Status status;
  std::size_t bytes = 0;
  for_each_table(catalog, [&](const char* name, auto& table) {
    for (const ChunkInfo& info : chunks) {
      if (status && info.table == name) status = apply_changes(info, source, table, bytes);
    }
    if (status) status = check(catalog, table);
  });
  if (!status) return status.error();
  for (const Stack& stack : catalog.stacks) {
    if (stack.caller >= catalog.stacks.id_of(stack)) return damaged_chunk("a stack calls itself");
  }
  return catalog;
}

}  // namespace warpglass
