#pragma once

#include <stop_token>

#include "server/feed/history/indexed_chunk.hpp"
#include "store/recording.hpp"

namespace warpglass::feed {

// A recording as it stood at one moment, indexed for zooming. Any thread may read it.
struct History {
  std::shared_ptr<const Catalog> catalog;
  std::vector<SharedChunk> chunks;  // in order of their first row
  Time origin;
  std::int64_t sequence = 0;       // of the last live batch that it holds
  std::optional<Time> whole_from;  // when earlier rows have been given up
  std::stop_token stop;            // makes reading fail, which ends long work

  template <class Row>
  std::vector<const IndexedChunk*> chunks_of(TimeRange range) const {
    std::vector<const IndexedChunk*> found;
    for (const SharedChunk& chunk : chunks) {
      if (chunk->touches(range) && chunk->info.table == kTableOf<Row>) found.push_back(chunk.get());
    }
    return found;
  }

  // Visits the chunk's rows that touch the range, in no order.
  template <class Row, class Visit>
  Status visit(const IndexedChunk& chunk, TimeRange range, Visit&& visit_row) const {
    const auto rows = stop.stop_requested() ? stopped() : chunk.read<Row>(*catalog);
    if (!rows) return rows.error();
    for (const Row& row : **rows) {
      if (range.touches(row.start, row.end())) visit_row(row);
    }
    return {};
  }

  template <class Row, class Visit>
  Status visit(TimeRange range, Visit&& visit_row) const {
    for (const IndexedChunk* chunk : chunks_of<Row>(range)) {
      if (Status status = visit<Row>(*chunk, range, visit_row); !status) return status;
    }
    return {};
  }

  // For what needs the rows in order, as analysis does.
  Recording recording() const;
  void sort_chunks();

  static Error stopped() { return {"the server is stopping"}; }
};

using SharedHistory = std::shared_ptr<const History>;

// From the first row to the last; empty at 0 when there is none.
TimeRange extent_of(const std::vector<ChunkInfo>& chunks);
// Without the maps that interning needs, which are slow to copy.
Catalog tables_of(const Catalog& catalog);

// Reads every row once.
Result<SharedHistory> index_recording(const Recording& recording, const std::stop_token& stop = {});

}  // namespace warpglass::feed
