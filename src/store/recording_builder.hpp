#pragma once

#include <map>

#include "model/sink.hpp"
#include "store/chunk.hpp"

namespace warpglass {

// Gathers rows, and seals them into chunks when there are enough or when told to.
class RecordingBuilder final : public Sink {
 public:
  explicit RecordingBuilder(ChunkSink& chunks) : chunks_(chunks) {}

  Catalog& catalog() override { return catalog_; }
  void add(const Span& span) override;
  void add(const Event& event) override;
  void add(const Allocation& allocation) override;
  void add(const Sample& sample) override;

  // Commits the catalog and the rows that start before the watermark. Later rows wait for those still on their way,
  // so that chunks seldom overlap; one that comes late all the same goes into the next chunk.
  void commit(Time watermark = TimeRange{}.end);

 private:
  template <class Row>
  void gather(std::vector<Row>& pending, const Row& row);
  void send(std::vector<Chunk> sealed);

  ChunkSink& chunks_;
  Catalog catalog_;
  std::vector<Span> spans_;
  std::vector<Span> long_spans_;
  std::vector<Event> events_;
  std::vector<Allocation> allocations_;
  std::map<SourceId, std::vector<Sample>> samples_;
};

}  // namespace warpglass
