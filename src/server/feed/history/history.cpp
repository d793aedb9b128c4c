#include "server/feed/history/history.hpp"

#include <mutex>

#include "base/parallel.hpp"
#include "server/feed/history/shelf.hpp"
#include "store/chunk_codec.hpp"

namespace warpglass::feed {
namespace {

// A recorder seals a chunk for each source each second. Thousands of tiny ones are slow to read, so they are joined.
constexpr std::int64_t kFewestRowsLeftInPlace = 512;
// Past this, buckets get more rows each.
constexpr std::int64_t kMostFinestBuckets = 3'000'000;
constexpr std::int64_t kUsualSeriesInSample = 20;

// A file can be read by one thread at a time.
class SharedSource final : public ChunkSource {
 public:
  explicit SharedSource(std::shared_ptr<ChunkSource> source) : source_(std::move(source)) {}

  Result<ChunkIndex> index() override {
    const std::lock_guard lock{mutex_};
    return source_->index();
  }
  Result<std::string> read(std::int64_t id, ChunkPart part) override {
    const std::lock_guard lock{mutex_};
    return source_->read(id, part);
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<ChunkSource> source_;
};

// A history's chunks, with their places as their ids.
class HistorySource final : public ChunkSource {
 public:
  explicit HistorySource(const History& history) : chunks_(history.chunks), stop_(history.stop) {}

  Result<ChunkIndex> index() override {
    ChunkIndex all;
    for (std::size_t at = 0; at < chunks_.size(); ++at) {
      if (!chunks_[at]->info.is_thinned) all.chunks.emplace_back(chunks_[at]->info).id = static_cast<std::int64_t>(at);
    }
    return all;
  }

  Result<std::string> read(std::int64_t id, ChunkPart part) override {
    if (stop_.stop_requested()) return History::stopped();
    const IndexedChunk& chunk = *chunks_[id];
    return std::visit(
        [&]<class Where>(const std::shared_ptr<Where>& where) -> Result<std::string> {
          if constexpr (std::is_same_v<Where, ChunkSource>) {
            return where->read(chunk.info.id, part);
          } else {
            return part == ChunkPart::data ? encode_chunk(*where).data : "";
          }
        },
        chunk.rows);
  }

 private:
  std::vector<SharedChunk> chunks_;
  std::stop_token stop_;
};

template <class Visit>
Status with_row_type(std::string_view table, Visit&& visit) {
  if (table == kEventsTable) return visit(Event{});
  if (table == kAllocationsTable) return visit(Allocation{});
  return table == kSamplesTable ? visit(Sample{}) : visit(Span{});
}

class RecordingIndexer {
 public:
  RecordingIndexer(const Recording& recording, History& history)
      : history_(history), catalog_(*history.catalog), source_(std::make_shared<SharedSource>(recording.source())) {
    std::int64_t values = 0;
    for (const ChunkInfo& info : recording.chunks()) {
      if (!is_timeline_table(info.table) || info.rows <= 0) continue;
      (info.is_thinned || info.rows >= kFewestRowsLeftInPlace ? large_ : small_).push_back(info);
      if (!info.is_thinned) values += info.rows * (info.table == kSamplesTable ? kUsualSeriesInSample : 1);
    }
    rows_per_bucket_ = std::max(kRowsPerBucket, values / kMostFinestBuckets);
  }

  Status run() {
    std::vector<Status> outcomes(large_.size());
    history_.chunks.resize(large_.size());
    parallel_for(large_.size(), worker_count(large_.size()), [&](std::size_t at, std::size_t) {
      outcomes[at] = large_[at].is_thinned ? index_thinned(large_[at], history_.chunks[at])
                                           : index_in_place(large_[at], history_.chunks[at]);
    });
    for (const Status& outcome : outcomes) {
      if (!outcome) return outcome;
    }
    std::erase(history_.chunks, nullptr);
    return join_small();
  }

 private:
  template <class Visit>
  Status with_rows(const ChunkInfo& info, Visit&& visit) const {
    if (history_.stop.stop_requested()) return History::stopped();
    return with_row_type(info.table, [&]<class Row>(const Row&) -> Status {
      const auto rows = IndexedChunk{info, source_}.read<Row>(catalog_);
      if (!rows) return rows.error();
      visit(**rows);
      return {};
    });
  }

  Status index_in_place(const ChunkInfo& info, SharedChunk& into) const {
    return with_rows(info, [&](const auto& rows) {
      IndexedChunk chunk = describe_rows(rows);
      chunk.info.id = info.id;
      chunk.rows = source_;
      add_levels(chunk, rows, catalog_, rows_per_bucket_);
      into = std::make_shared<IndexedChunk>(std::move(chunk));
    });
  }

  // Stored roll-ups have no names or means, and know an amount by the sample and not as a rate.
  Status index_thinned(const ChunkInfo& info, SharedChunk& into) const {
    const auto bytes = info.bucket_width > Duration{} ? source_->read(info.id, ChunkPart::rollups) : std::string{};
    if (!bytes) return bytes.error();
    if (bytes->empty()) return {};
    const auto rollups = decode_rollups(*bytes);
    if (!rollups) return rollups.error();
    const bool has_samples = info.table == kSamplesTable;
    IndexedChunk chunk{info};
    chunk.info.table = has_samples ? kSamplesTable : kSpansTable;
    BucketFold fold{bucket_width_for(info.bucket_width)};
    for (const Rollup& rollup : *rollups) {
      Bucket bucket{rollup.start, rollup.key, static_cast<std::uint32_t>(rollup.count), rollup.candle};
      const SeriesId series{rollup.key};
      const TrackId track{rollup.key};
      if (has_samples && catalog_.series.holds(series) && catalog_.series[series].kind != SeriesKind::amount) {
        bucket.total = (rollup.candle.min + rollup.candle.max) / 2 * bucket.count;
        fold.add(bucket);
      } else if (!has_samples && catalog_.tracks.holds(track)) {
        const SpanKind kind = is_set(catalog_.tracks[track].device) ? SpanKind::kernel : SpanKind::other;
        bucket.key = key_of(track, static_cast<std::uint32_t>(kind));
        bucket.total = static_cast<double>(rollup.covered.count());
        fold.add(bucket);
      }
    }
    chunk.levels.push_back(fold.take());
    into = std::make_shared<IndexedChunk>(std::move(chunk));
    return {};
  }

  Status join_small() {
    Shelf shelf{SIZE_MAX, rows_per_bucket_};
    for (const ChunkInfo& info : small_) {
      Status status = with_rows(info, [&](const auto& rows) {
        for (const auto& row : rows) shelf.add(row, catalog_);
      });
      if (!status) return status;
    }
    shelf.seal_all(catalog_);
    for (SharedChunk& chunk : shelf.chunks()) history_.chunks.push_back(std::move(chunk));
    return {};
  }

  History& history_;
  const Catalog& catalog_;
  std::shared_ptr<ChunkSource> source_;
  std::vector<ChunkInfo> large_;
  std::vector<ChunkInfo> small_;
  std::int64_t rows_per_bucket_;
};

}  // namespace

Recording History::recording() const {
  const auto source = std::make_shared<HistorySource>(*this);
  return {source, source->index()->chunks, tables_of(*catalog)};
}

void History::sort_chunks() {
  std::stable_sort(chunks.begin(), chunks.end(),
                   [](const SharedChunk& a, const SharedChunk& b) { return a->info.first < b->info.first; });
}

TimeRange extent_of(const std::vector<ChunkInfo>& chunks) {
  std::optional<TimeRange> all;
  for (const ChunkInfo& info : chunks) {
    if (!is_timeline_table(info.table)) continue;
    const TimeRange so_far = all.value_or(TimeRange{info.first, info.last});
    all = {std::min(so_far.start, info.first), std::max(so_far.end, info.last)};
  }
  return all.value_or(TimeRange{Time{}, Time{}});
}

Catalog tables_of(const Catalog& catalog) {
  Catalog copy;
  for_each_table(copy, [&]<class Wanted>(const char*, Wanted& target) {
    for_each_table(catalog, [&]<class Table>(const char*, const Table& table) {
      if constexpr (std::is_same_v<Table, Wanted>) target = table;
    });
  });
  return copy;
}

Result<SharedHistory> index_recording(const Recording& recording, const std::stop_token& stop) {
  const auto history =
      std::make_shared<History>(History{.catalog = std::make_shared<Catalog>(tables_of(recording.catalog())),
                                        .origin = extent_of(recording.chunks()).start,
                                        .stop = stop});
  if (const Status status = RecordingIndexer{recording, *history}.run(); !status) return status.error();
  history->sort_chunks();
  return SharedHistory{history};
}

}  // namespace warpglass::feed
