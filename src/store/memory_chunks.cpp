#include "store/memory_chunks.hpp"

namespace warpglass {

void MemoryChunks::commit(std::vector<Chunk> chunks) {
  const std::scoped_lock lock{mutex_};
  for (Chunk& chunk : chunks) {
    chunk.info.id = static_cast<std::int64_t>(chunks_.size());
    chunks_.push_back(std::move(chunk));
  }
}

Result<ChunkIndex> MemoryChunks::index() {
  const std::scoped_lock lock{mutex_};
  ChunkIndex index;
  for (const Chunk& chunk : chunks_) index.chunks.push_back(chunk.info);
  return index;
}

Result<std::string> MemoryChunks::read(std::int64_t id, ChunkPart part) {
  const std::scoped_lock lock{mutex_};
  return part == ChunkPart::data ? chunks_.at(id).data : chunks_.at(id).rollups;
}

}  // namespace warpglass
