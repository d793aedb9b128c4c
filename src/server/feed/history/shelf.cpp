#include "server/feed/history/shelf.hpp"

#include <algorithm>

#include "store/chunk_codec.hpp"
#include "store/memory_chunks.hpp"

namespace warpglass::feed {
namespace {

constexpr std::size_t kRowsInChunk = 16384;
// A sample holds tens of values, and each source has its own open chunk, so a small shelf seals them sooner.
constexpr std::size_t kMostSamplesInChunk = 1024;
constexpr std::size_t kFewestSamplesInChunk = 128;
constexpr std::size_t kShelfBytesForEachOpenSample = 64 << 10;
constexpr Duration kLongestPast = std::chrono::hours{24};
constexpr Duration kFinestArchive{std::int64_t{1} << 24};
constexpr std::size_t kMostArchivedSpans = 4096;
// Of the memory, in eighths: for each of the two archives, and to be left free by making room.
constexpr std::size_t kParts = 8;

template <class Row>
void fold_for_archive(const IndexedChunk& chunk, const Catalog& catalog, BucketFold& fold, std::vector<Span>& longs) {
  const auto add_span = [&](const Span& span) {
    span.duration < fold.width() ? fold.add(span) : longs.push_back(span);
  };
  if (const Buckets* level = chunk.level_for(fold.width())) {
    for (const Bucket& bucket : level->buckets) fold.add(bucket);
    for (const Span& span : chunk.long_spans) {
      if (span.duration >= level->width) add_span(span);
    }
  } else if (const auto rows = chunk.read<Row>(catalog)) {
    for (const Row& row : **rows) {
      if constexpr (std::is_same_v<Row, Span>) {
        add_span(row);
      } else {
        for (const SeriesValue& value : row.values) fold.add(value.series, row.start, shown_value(catalog, row, value));
      }
    }
  }
}

}  // namespace

template <class Self, class Visit>
void Shelf::for_each_open(Self& self, Visit&& visit) {
  const auto visit_any = [&](auto& rows) { rows.empty() ? void() : visit(rows); };
  visit_any(self.spans_);
  visit_any(self.long_spans_);
  visit_any(self.events_);
  visit_any(self.allocations_);
  for (auto& entry : self.samples_) visit_any(entry.second);
}

template <class Row>
void Shelf::seal(std::vector<Row>& open, const Catalog& catalog) {
  IndexedChunk chunk = describe_rows(open);
  add_levels(chunk, open, catalog, rows_per_bucket_);
  std::vector<Chunk> encoded;
  encoded.push_back(encode_chunk(std::exchange(open, {})));
  encoded.front().rollups = {};
  chunk.held_bytes = encoded.front().size();
  const auto source = std::make_shared<MemoryChunks>();
  source->commit(std::move(encoded));
  chunk.rows = source;
  sealed_bytes_ += chunk.bytes();
  sealed_.push_back(std::make_shared<IndexedChunk>(std::move(chunk)));
  if (bytes() > most_bytes_) make_room(catalog);
}

template <class Row>
void Shelf::gather(std::vector<Row>& open, const Row& row, const Catalog& catalog) {
  open.push_back(row);
  const std::size_t samples =
      std::clamp(most_bytes_ / kShelfBytesForEachOpenSample, kFewestSamplesInChunk, kMostSamplesInChunk);
  if (open.size() == (std::is_same_v<Row, Sample> ? samples : kRowsInChunk)) seal(open, catalog);
}

void Shelf::add(const Span& span, const Catalog& catalog) {
  gather(span.duration < kLongSpan ? spans_ : long_spans_, span, catalog);
}
void Shelf::add(const Event& event, const Catalog& catalog) { gather(events_, event, catalog); }
void Shelf::add(const Allocation& allocation, const Catalog& catalog) { gather(allocations_, allocation, catalog); }
void Shelf::add(const Sample& sample, const Catalog& catalog) { gather(samples_[sample.source], sample, catalog); }

void Shelf::seal_all(const Catalog& catalog) {
  for_each_open(*this, [&](auto& rows) { this->seal(rows, catalog); });
}

std::size_t Shelf::bytes() const {
  std::size_t sum = sealed_bytes_;
  for (const auto& [table, chunk] : archives_) sum += chunk->bytes();
  return sum;
}

std::vector<SharedChunk> Shelf::chunks() const {
  std::vector<SharedChunk> all{sealed_.begin(), sealed_.end()};
  for (const auto& [table, chunk] : archives_) all.push_back(chunk);
  for_each_open(*this, [&]<class Row>(const std::vector<Row>& rows) {
    IndexedChunk chunk = describe_rows(rows);
    chunk.rows = std::make_shared<const std::vector<Row>>(rows);
    all.push_back(std::make_shared<IndexedChunk>(std::move(chunk)));
  });
  return all;
}

void Shelf::make_room(const Catalog& catalog) {
  std::vector<SharedChunk> evicted;
  for (; !sealed_.empty() && bytes() > most_bytes_ - most_bytes_ / kParts; sealed_.pop_front()) {
    const ChunkInfo& info = evicted.emplace_back(sealed_.front())->info;
    sealed_bytes_ -= evicted.back()->bytes();
    whole_from_ = std::max(whole_from_.value_or(info.last), info.last);
  }
  archive<Span>(evicted, catalog);
  archive<Sample>(evicted, catalog);
}

template <class Row>
void Shelf::archive(const std::vector<SharedChunk>& evicted, const Catalog& catalog) {
  SharedChunk& kept = archives_[kTableOf<Row>];
  std::vector<SharedChunk> parts;
  if (kept) parts.push_back(kept);
  std::copy_if(evicted.begin(), evicted.end(), std::back_inserter(parts),
               [](const SharedChunk& chunk) { return chunk->info.table == kTableOf<Row>; });
  if (parts.empty()) return static_cast<void>(archives_.erase(kTableOf<Row>));

  ChunkInfo info = parts.front()->info;
  for (const SharedChunk& part : parts) {
    info.first = std::min(info.first, part->info.first);
    info.last = std::max(info.last, part->info.last);
  }
  info.first = std::max(info.first, info.last - kLongestPast);
  info.is_thinned = true;
  for (Duration width = kept ? kept->levels.front().width : kFinestArchive;; width *= 2) {
    IndexedChunk joined{info};
    BucketFold fold{width, {.start = info.first}};
    for (const SharedChunk& part : parts) fold_for_archive<Row>(*part, catalog, fold, joined.long_spans);
    joined.levels.push_back(fold.take());
    std::erase_if(joined.long_spans, [&](const Span& span) { return span.end() < info.first; });
    std::sort(joined.long_spans.begin(), joined.long_spans.end(),
              [](const Span& a, const Span& b) { return a.duration > b.duration; });
    const bool fits = joined.bytes() <= most_bytes_ / kParts && joined.long_spans.size() <= kMostArchivedSpans;
    kept = std::make_shared<IndexedChunk>(std::move(joined));
    if (fits || width > kLongestPast) return;
    parts = {kept};
  }
}

}  // namespace warpglass::feed
