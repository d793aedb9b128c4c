#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "store/chunk_file.hpp"

namespace warpglass {

struct WriterLimits {
  std::size_t queued_bytes = 256 << 20;
  std::int64_t file_bytes = INT64_MAX;
};

// Writes chunks on a thread of its own, so that a slow disk or a reader's lock never holds up the recorder. What
// cannot be written yet is queued; past the queue's limit, rows of the timeline are dropped and counted.
class FileWriter final : public ChunkSink {
 public:
  explicit FileWriter(std::unique_ptr<ChunkFile> file, WriterLimits limits = {});
  ~FileWriter() override;

  void commit(std::vector<Chunk> chunks) override;
  // Writes what is queued, waiting so long for readers, and marks the file finished. An error says how much was lost.
  Status finish(Duration patience = std::chrono::seconds{10});

 private:
  void write_until_stopped();
  void stop();
  Status write_queued();

  std::unique_ptr<ChunkFile> file_;
  WriterLimits limits_;
  std::vector<Chunk> writing_;  // the thread's own

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Chunk> queued_;
  std::size_t queued_bytes_ = 0;  // with `writing_`
  std::int64_t dropped_rows_ = 0;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace warpglass
