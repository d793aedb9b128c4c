#pragma once

#include "model/reader.hpp"
#include "store/chunk.hpp"

namespace warpglass {

// Answers queries from chunks, in memory or on disk alike. It sees what had been committed when it was opened.
class Recording final : public Reader {
 public:
  static Result<Recording> open(std::shared_ptr<ChunkSource> source);
  // Some of a source's chunks, whose catalog is known already.
  Recording(std::shared_ptr<ChunkSource> source, std::vector<ChunkInfo> chunks, Catalog catalog);

  const std::shared_ptr<ChunkSource>& source() const { return source_; }
  const std::vector<ChunkInfo>& chunks() const { return chunks_; }

  const Catalog& catalog() const override { return catalog_; }
  Rows<Span> spans(const Query& query) const override;
  Rows<Event> events(const Query& query) const override;
  Rows<Allocation> allocations(const Query& query) const override;
  Rows<Sample> samples(const Query& query) const override;
  Result<std::vector<Rollup>> span_rollups(const Query& query, Duration resolution) const override;
  Result<std::vector<Rollup>> sample_rollups(const Query& query, Duration resolution) const override;

  // Spans, events, allocations and samples.
  std::int64_t row_count() const;

 private:
  std::vector<ChunkInfo> chunks_of(std::string_view table, TimeRange range) const;
  template <class Row>
  Rows<Row> rows_of(std::string_view table, const Query& query) const;
  template <class Row, class Id>
  Result<std::vector<Rollup>> rollups_of(std::string_view table, Query query, const std::vector<Id>& keys,
                                         Duration resolution) const;

  std::shared_ptr<ChunkSource> source_;
  std::vector<ChunkInfo> chunks_;
  Catalog catalog_;
};

}  // namespace warpglass
