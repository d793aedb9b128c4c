#pragma once

#include <mutex>

#include "store/chunk.hpp"

namespace warpglass {

// A recording held in memory, at the few bytes for each span that it would take on disk. Safe to read while written.
class MemoryChunks final : public ChunkSink, public ChunkSource {
 public:
  void commit(std::vector<Chunk> chunks) override;
  Result<ChunkIndex> index() override;
  Result<std::string> read(std::int64_t id, ChunkPart part) override;

 private:
  std::mutex mutex_;
  std::vector<Chunk> chunks_;
};

}  // namespace warpglass
