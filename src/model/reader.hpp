#pragma once

#include <memory>

#include "base/result.hpp"
#include "model/catalog.hpp"
#include "model/rollup.hpp"
#include "model/timeline.hpp"

namespace warpglass {

// Rows that touch the range. An empty list selects everything.
struct Query {
  TimeRange range;
  std::vector<TrackId> tracks;   // for spans and events
  std::vector<SeriesId> series;  // for samples
};

// Rows in order of their start; of those that start together, the longest first.
template <class Row>
class Cursor {
 public:
  virtual ~Cursor() = default;

  // Null at the end, and on failure. The row lives until the next call.
  virtual const Row* next() = 0;
  virtual Status status() const = 0;
};

template <class Row>
using Rows = std::unique_ptr<Cursor<Row>>;

template <class Row, class Visit>
Status for_each_row(const Rows<Row>& rows, Visit&& visit) {
  while (const Row* row = rows->next()) visit(*row);
  return rows->status();
}

// A recording as it stood at one moment. Every id in its rows is in its catalog.
class Reader {
 public:
  virtual ~Reader() = default;

  virtual const Catalog& catalog() const = 0;
  virtual Rows<Span> spans(const Query& query) const = 0;
  virtual Rows<Event> events(const Query& query) const = 0;
  virtual Rows<Allocation> allocations(const Query& query) const = 0;
  virtual Rows<Sample> samples(const Query& query) const = 0;

  // Buckets as wide as `bucket_width_for(resolution)`, keyed by track or by series.
  virtual Result<std::vector<Rollup>> span_rollups(const Query& query, Duration resolution) const = 0;
  virtual Result<std::vector<Rollup>> sample_rollups(const Query& query, Duration resolution) const = 0;
};

}  // namespace warpglass
