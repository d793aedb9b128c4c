#pragma once

#include <memory>
#include <variant>

#include "server/feed/history/buckets.hpp"
#include "store/chunk.hpp"

namespace warpglass::feed {

template <class Row>
using SharedRows = std::shared_ptr<const std::vector<Row>>;

template <class Row>
constexpr std::string_view kTableOf = std::is_same_v<Row, Span>     ? kSpansTable
                                      : std::is_same_v<Row, Event>  ? kEventsTable
                                      : std::is_same_v<Row, Sample> ? kSamplesTable
                                                                    : kAllocationsTable;

struct NameTotal {
  NameId name{};
  std::int64_t count = 0;
  Duration time{};
};

// Some rows of one table, with what lets most questions be answered without decoding them. Never changed once made.
struct IndexedChunk {
  ChunkInfo info;
  // Encoded under `info.id`, or at hand. Those of a thinned chunk are gone.
  std::variant<std::shared_ptr<ChunkSource>, SharedRows<Span>, SharedRows<Event>, SharedRows<Allocation>,
               SharedRows<Sample>>
      rows;
  std::size_t held_bytes = 0;  // of encoded rows that are in memory

  // The finest first. Each leaves out the spans that are as long as its buckets.
  std::vector<Buckets> levels;
  std::vector<Span> long_spans;  // those that the finest leaves out, the longest first

  SourceId source{};             // of samples
  std::vector<NameTotal> names;  // of spans
  Link least_link{};
  Link most_link{};
  bool has_failures = false;
  bool has_copies = false;

  bool touches(TimeRange range) const { return info.first < range.end && info.last >= range.start; }
  bool may_hold(Link link) const { return least_link <= link && link <= most_link; }
  // If they are spread evenly.
  double likely_rows(TimeRange range) const;
  std::size_t bytes() const;

  // As a few runs, each in order of time.
  template <class Row>
  Result<SharedRows<Row>> read(const Catalog& catalog) const;
  // The coarsest that is no wider. Null when the rows must be read, or are gone.
  const Buckets* level_for(Duration width) const;
};

using SharedChunk = std::shared_ptr<const IndexedChunk>;

// All but where the rows are, and the levels.
template <class Row>
IndexedChunk describe_rows(const std::vector<Row>& rows);

// Adds the levels, of which the finest has about so many rows in a bucket.
template <class Row>
void add_levels(IndexedChunk& chunk, const std::vector<Row>& rows, const Catalog& catalog,
                std::int64_t rows_per_bucket);

}  // namespace warpglass::feed
