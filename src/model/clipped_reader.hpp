#pragma once

#include "model/reader.hpp"

namespace warpglass {

// The rows of a recording that touch a range. The whole must outlive it.
class ClippedReader final : public Reader {
 public:
  ClippedReader(const Reader& whole, TimeRange range) : whole_(whole), range_(range), catalog_(whole.catalog()) {
    for (Coverage row : std::exchange(catalog_.coverage, {})) {
      row.range = clipped(row.range);
      if (row.range.start < row.range.end) catalog_.coverage.add(row);
    }
  }

  const Catalog& catalog() const override { return catalog_; }
  Rows<Span> spans(const Query& query) const override { return whole_.spans(clipped(query)); }
  Rows<Event> events(const Query& query) const override { return whole_.events(clipped(query)); }
  Rows<Allocation> allocations(const Query& query) const override { return whole_.allocations(clipped(query)); }
  Rows<Sample> samples(const Query& query) const override { return whole_.samples(clipped(query)); }
  Result<std::vector<Rollup>> span_rollups(const Query& query, Duration resolution) const override {
    return whole_.span_rollups(clipped(query), resolution);
  }
  Result<std::vector<Rollup>> sample_rollups(const Query& query, Duration resolution) const override {
    return whole_.sample_rollups(clipped(query), resolution);
  }

 private:
  TimeRange clipped(TimeRange range) const {
    return {std::max(range.start, range_.start), std::min(range.end, range_.end)};
  }
  Query clipped(const Query& query) const { return {clipped(query.range), query.tracks, query.series}; }

  const Reader& whole_;
  TimeRange range_;
  Catalog catalog_;
};

}  // namespace warpglass
