#pragma once

#include <algorithm>
#include <memory>

#include "model/reader.hpp"
#include "store/chunk_codec.hpp"

namespace warpglass {

template <class Id>
bool is_selected(const std::vector<Id>& selection, Id id) {
  return selection.empty() || std::find(selection.begin(), selection.end(), id) != selection.end();
}

// Whether the query wants the row. A sample is cut down to the series that it wants.
template <class Row>
bool narrow(const Query& query, Row& row) {
  if constexpr (std::is_same_v<Row, Sample>) {
    std::erase_if(row.values, [&](const SeriesValue& value) { return !is_selected(query.series, value.series); });
    if (row.values.empty()) return false;
  } else if constexpr (requires { row.track; }) {
    if (!is_selected(query.tracks, row.track)) return false;
  }
  return query.range.touches(row.start, row.end());
}

template <class Row>
Status read_chunk(ChunkSource& source, const ChunkInfo& info, const Catalog& catalog, std::vector<Row>& rows) {
  rows.clear();
  if (info.is_thinned) return {};
  const auto data = source.read(info.id, ChunkPart::data);
  return data ? decode_chunk(info, *data, catalog, rows) : data.error();
}

// Merges chunks, which may overlap, into one order. A chunk is in memory only from its first row to its last.
template <class Row>
class ChunkCursor final : public Cursor<Row> {
 public:
  // The chunks are in order of their first row.
  ChunkCursor(ChunkSource& source, const Catalog& catalog, std::vector<ChunkInfo> chunks, Query query)
      : source_(source), catalog_(catalog), chunks_(std::move(chunks)), query_(std::move(query)) {}

  const Row* next() override {
    if (std::exchange(is_row_taken_, true)) step_earliest_run();
    while (status_ && loaded_ < chunks_.size() &&
           (runs_.empty() || chunks_[loaded_].first <= runs_.front().at->start)) {
      load(chunks_[loaded_++]);
    }
    return status_ && !runs_.empty() ? runs_.front().at : nullptr;
  }

  Status status() const override { return status_; }

 private:
  struct Run {
    const Row* at;
    const Row* end;
    std::pair<std::int64_t, std::ptrdiff_t> written;  // keeps rows of the same time in the order of writing
    std::shared_ptr<const std::vector<Row>> rows;
  };

  static bool is_later(const Run& a, const Run& b) {
    if (comes_before(*b.at, *a.at)) return true;
    return !comes_before(*a.at, *b.at) && a.written > b.written;
  }

  void step_earliest_run() {
    if (runs_.empty()) return;
    Run& earliest = runs_.front();
    if (++earliest.at == earliest.end) {
      std::swap(earliest, runs_.back());
      runs_.pop_back();
    }
    // The standard heap has no "the top has changed", and a pop and a push cost three times as much.
    for (std::size_t parent = 0, child = 1; child < runs_.size(); parent = child, child = 2 * child + 1) {
      if (child + 1 < runs_.size() && is_later(runs_[child], runs_[child + 1])) ++child;
      if (!is_later(runs_[parent], runs_[child])) break;
      std::swap(runs_[parent], runs_[child]);
    }
  }

  void load(const ChunkInfo& info) {
    const auto rows = std::make_shared<std::vector<Row>>();
    status_ = read_chunk(source_, info, catalog_, *rows);
    if (!status_) return;
    std::erase_if(*rows, [&](Row& row) { return !narrow(query_, row); });
    const Row* const end = rows->data() + rows->size();
    for (const Row* at = rows->data(); at != end;) {
      const Row* const run_end = std::is_sorted_until(at, end, comes_before<Row>);
      runs_.push_back({at, run_end, {info.id, at - rows->data()}, rows});
      std::push_heap(runs_.begin(), runs_.end(), is_later);
      at = run_end;
    }
  }

  ChunkSource& source_;
  const Catalog& catalog_;
  std::vector<ChunkInfo> chunks_;
  Query query_;
  std::size_t loaded_ = 0;
  std::vector<Run> runs_;  // a heap, the earliest first
  bool is_row_taken_ = false;
  Status status_;
};

}  // namespace warpglass
