#include "store/recording.hpp"

#include "store/chunk_cursor.hpp"
#include "store/column_codec.hpp"
#include "store/thinning.hpp"

namespace warpglass {
namespace {

// A cursor holds every chunk that covers its moment. This is a full one from each of 4,096 recorders.
constexpr std::int64_t kMostOverlappingRows = 1 << 26;

bool is_sound_chunk(const ChunkInfo& info) {
  const TimeRange all;
  return info.rows >= 0 && info.rows <= static_cast<std::int64_t>(kMostChunkRows) && info.first >= all.start &&
         info.first <= info.last && info.last <= all.end && info.bucket_width >= Duration{} &&
         info.bucket_width.count() <= kMaxNanoseconds;
}

// Tables of a later version are skipped, so their chunks may say anything.
Status check_index(const std::vector<ChunkInfo>& chunks) {
  std::vector<std::tuple<Time, bool, std::int64_t>> edges;  // when, whether a chunk ends, and the change in rows
  for (const ChunkInfo& info : chunks) {
    if (!is_timeline_table(info.table)) continue;
    if (!is_sound_chunk(info)) return damaged_chunk("its index holds a value that is out of range");
    if (!info.is_thinned) edges.insert(edges.end(), {{info.first, false, info.rows}, {info.last, true, -info.rows}});
  }
  std::sort(edges.begin(), edges.end());
  std::int64_t rows = 0;
  for (const auto& [time, is_end, change] : edges) {
    if ((rows += change) > kMostOverlappingRows)
      return Error{"more than the limit of 67,108,864 events are in chunks that cover the same moment",
                   "give fewer files, or a shorter trace"};
  }
  return {};
}

void mark_thinned(const std::vector<ChunkInfo>& chunks, Catalog& catalog) {
  std::int64_t rows = 0;
  for (const ChunkInfo& info : chunks) rows += info.is_thinned && is_timeline_table(info.table) ? info.rows : 0;
  if (rows == 0) return;
  catalog.report({ProblemKind::dropped, rows,
                  "events were given up to keep the file within its size; their roll-ups remain", "raise --max-size"});
  for (const TimeRange range : thinned_ranges(chunks)) {
    if (!is_sound(catalog, range.start) || !is_sound(catalog, range.end)) continue;
    for (const Source& source : catalog.sources) {
      if (source.kind == SourceKind::trace)
        catalog.coverage.add({catalog.sources.id_of(source), CoverageState::off, range});
    }
  }
}

}  // namespace

Recording::Recording(std::shared_ptr<ChunkSource> source, std::vector<ChunkInfo> chunks, Catalog catalog)
    : source_(std::move(source)), chunks_(std::move(chunks)), catalog_(std::move(catalog)) {
  std::stable_sort(chunks_.begin(), chunks_.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
}

Result<Recording> Recording::open(std::shared_ptr<ChunkSource> source) {
  auto index = source->index();
  if (!index) return index.error();
  if (auto status = check_index(index->chunks); !status) return status.error();
  auto catalog = decode_catalog(index->chunks, *source);
  if (!catalog) return catalog.error();
  if (index->unwritten_rows > 0) {
    catalog->report({ProblemKind::dropped, index->unwritten_rows, "events could not be written to the disk"});
  }
  mark_thinned(index->chunks, *catalog);
  if (!index->finished) {
    catalog->report({ProblemKind::truncated, 1,
                     "the recording has no end: it is a partial copy, or its recorder is still running, was killed, or "
                     "could not write"});
  }
  return Recording{std::move(source), std::move(index->chunks), std::move(*catalog)};
}

std::vector<ChunkInfo> Recording::chunks_of(std::string_view table, TimeRange range) const {
  std::vector<ChunkInfo> chunks;
  for (const ChunkInfo& info : chunks_) {
    const bool is_of_table = info.table == table || (table == kSpansTable && info.table == kLongSpansTable);
    if (is_of_table && info.first < range.end && info.last >= range.start) chunks.push_back(info);
  }
  return chunks;
}

template <class Row>
Rows<Row> Recording::rows_of(std::string_view table, const Query& query) const {
  return std::make_unique<ChunkCursor<Row>>(*source_, catalog_, chunks_of(table, query.range), query);
}

Rows<Span> Recording::spans(const Query& query) const { return rows_of<Span>(kSpansTable, query); }
Rows<Event> Recording::events(const Query& query) const { return rows_of<Event>(kEventsTable, query); }
Rows<Allocation> Recording::allocations(const Query& query) const {
  return rows_of<Allocation>(kAllocationsTable, query);
}
Rows<Sample> Recording::samples(const Query& query) const { return rows_of<Sample>(kSamplesTable, query); }

template <class Row, class Id>
Result<std::vector<Rollup>> Recording::rollups_of(std::string_view table, Query query, const std::vector<Id>& keys,
                                                  Duration resolution) const {
  const Duration width = bucket_width_for(resolution);
  RollupBuilder builder{width, query.range};
  // The buckets at both ends reach beyond the range.
  query.range = {query.range.start - width, query.range.end + width};
  std::vector<Row> rows;
  for (const ChunkInfo& info : chunks_of(table, query.range)) {
    // Coarse roll-ups are all that a thinned chunk has.
    const bool has_use = info.bucket_width != Duration{} && (info.bucket_width <= width || info.is_thinned);
    const auto bytes = has_use ? source_->read(info.id, ChunkPart::rollups) : std::string{};
    if (!bytes) return bytes.error();
    if (bytes->empty()) {
      if (auto status = read_chunk(*source_, info, catalog_, rows); !status) return status.error();
      for (Row& row : rows) {
        if (narrow(query, row)) builder.add(row);
      }
      continue;
    }
    const auto stored = decode_rollups(*bytes);
    if (!stored) return stored.error();
    for (const Rollup& rollup : *stored) {
      if (!is_sound(catalog_, Id{rollup.key})) return damaged_chunk("a roll-up is of no known track or series");
      if (is_selected(keys, Id{rollup.key})) builder.add(rollup);
    }
  }
  return builder.take();
}

Result<std::vector<Rollup>> Recording::span_rollups(const Query& query, Duration resolution) const {
  return rollups_of<Span>(kSpansTable, query, query.tracks, resolution);
}

Result<std::vector<Rollup>> Recording::sample_rollups(const Query& query, Duration resolution) const {
  return rollups_of<Sample>(kSamplesTable, query, query.series, resolution);
}

std::int64_t Recording::row_count() const {
  std::int64_t count = 0;
  for (const ChunkInfo& info : chunks_) count += is_timeline_table(info.table) && !info.is_thinned ? info.rows : 0;
  return count;
}

}  // namespace warpglass
