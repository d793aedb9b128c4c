#include "server/feed/history/indexed_chunk.hpp"

#include <unordered_set>

#include "base/numbers.hpp"
#include "store/chunk_cursor.hpp"

namespace warpglass::feed {
namespace {

constexpr std::int64_t kLevelRatio = 4;

void describe_spans(const std::vector<Span>& spans, IndexedChunk& chunk) {
  std::unordered_map<NameId, NameTotal> names;
  for (const Span& span : spans) {
    NameTotal& total = names.try_emplace(span.name, NameTotal{span.name}).first->second;
    ++total.count;
    add_saturating(total.time, span.duration);
    chunk.has_failures = chunk.has_failures || span.status != 0;
    chunk.has_copies = chunk.has_copies || span.kind == SpanKind::copy;
    if (!is_set(span.link)) continue;
    const bool is_first = !is_set(chunk.most_link);
    chunk.least_link = is_first ? span.link : std::min(chunk.least_link, span.link);
    chunk.most_link = is_first ? span.link : std::max(chunk.most_link, span.link);
  }
  for (const auto& [name, total] : names) chunk.names.push_back(total);
}

template <class Row>
std::int64_t count_tracks(const std::vector<Row>& rows) {
  if constexpr (requires { rows.front().track; }) {
    std::unordered_set<TrackId> tracks;
    TrackId latest{};
    for (const Row& row : rows) {
      if (std::exchange(latest, row.track) != row.track) tracks.insert(row.track);
    }
    return std::max<std::int64_t>(std::ssize(tracks), 1);
  }
  return 1;
}

void add_coarser_levels(IndexedChunk& chunk) {
  auto shortest_left = chunk.long_spans.rbegin();
  while (chunk.levels.back().width < (chunk.info.last - chunk.info.first) / kLevelRatio) {
    BucketFold fold{chunk.levels.back().width * kLevelRatio};
    for (const Bucket& bucket : chunk.levels.back().buckets) fold.add(bucket);
    for (; shortest_left != chunk.long_spans.rend() && shortest_left->duration < fold.width(); ++shortest_left)
      fold.add(*shortest_left);
    chunk.levels.push_back(fold.take());
  }
}

}  // namespace

double IndexedChunk::likely_rows(TimeRange range) const {
  if (info.is_thinned || !touches(range)) return 0;
  const Duration shared = std::min(info.last, range.end) - std::max(info.first, range.start);
  return static_cast<double>(info.rows) * (info.last > info.first ? fraction(shared, info.last - info.first) : 1);
}

std::size_t IndexedChunk::bytes() const {
  std::size_t sum = sizeof *this + held_bytes + long_spans.size() * sizeof(Span) + names.size() * sizeof(NameTotal);
  for (const Buckets& level : levels) sum += level.buckets.size() * sizeof(Bucket);
  return sum;
}

const Buckets* IndexedChunk::level_for(Duration width) const {
  const auto found =
      std::find_if(levels.rbegin(), levels.rend(), [&](const Buckets& level) { return level.width <= width; });
  return found == levels.rend() ? nullptr : &*found;
}

template <class Row>
Result<SharedRows<Row>> IndexedChunk::read(const Catalog& catalog) const {
  if (const auto* at_hand = std::get_if<SharedRows<Row>>(&rows)) return *at_hand;
  const auto decoded = std::make_shared<std::vector<Row>>();
  if (info.is_thinned) return SharedRows<Row>{decoded};
  const Status status = read_chunk(*std::get<std::shared_ptr<ChunkSource>>(rows), info, catalog, *decoded);
  return status ? Result<SharedRows<Row>>{decoded} : status.error();
}

template <class Row>
IndexedChunk describe_rows(const std::vector<Row>& rows) {
  IndexedChunk chunk{{0, std::string(kTableOf<Row>), std::ssize(rows), rows.front().start, rows.front().end()}};
  for (const Row& row : rows) {
    chunk.info.first = std::min(chunk.info.first, row.start);
    chunk.info.last = std::max(chunk.info.last, row.end());
  }
  if constexpr (std::is_same_v<Row, Sample>) chunk.source = rows.front().source;
  if constexpr (std::is_same_v<Row, Span>) describe_spans(rows, chunk);
  return chunk;
}

template <class Row>
void add_levels(IndexedChunk& chunk, const std::vector<Row>& rows, const Catalog& catalog,
                std::int64_t rows_per_bucket) {
  if constexpr (!std::is_same_v<Row, Allocation>) {
    const std::int64_t buckets = std::max<std::int64_t>(std::ssize(rows) / (rows_per_bucket * count_tracks(rows)), 1);
    BucketFold fold{bucket_width_for((chunk.info.last - chunk.info.first) / buckets)};
    for (const Row& row : rows) {
      if constexpr (std::is_same_v<Row, Sample>) {
        for (const SeriesValue& value : row.values) fold.add(value.series, row.start, shown_value(catalog, row, value));
      } else if constexpr (std::is_same_v<Row, Span>) {
        row.duration < fold.width() ? fold.add(row) : chunk.long_spans.push_back(row);
      } else {
        fold.add(row);
      }
    }
    std::sort(chunk.long_spans.begin(), chunk.long_spans.end(),
              [](const Span& a, const Span& b) { return a.duration > b.duration; });
    chunk.levels.push_back(fold.take());
    add_coarser_levels(chunk);
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define WARPGLASS_INDEX_ROWS(Row)                                                 \
  template Result<SharedRows<Row>> IndexedChunk::read<Row>(const Catalog&) const; \
  template IndexedChunk describe_rows(const std::vector<Row>&);                   \
  template void add_levels(IndexedChunk&, const std::vector<Row>&, const Catalog&, std::int64_t);
WARPGLASS_INDEX_ROWS(Span)
WARPGLASS_INDEX_ROWS(Event)
WARPGLASS_INDEX_ROWS(Allocation)
WARPGLASS_INDEX_ROWS(Sample)
#undef WARPGLASS_INDEX_ROWS
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace warpglass::feed
