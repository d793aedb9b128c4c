#pragma once

#include <span>

#include "base/files.hpp"
#include "base/sqlite.hpp"
#include "store/thinning.hpp"

namespace warpglass {

inline constexpr std::int64_t kFormatVersion = 1;

bool is_recording(std::string_view file_start);
// Fails when a new recording could not be made here, or would destroy anything but a finished recording.
Status check_recording_destination(const std::string& path);

// A .warp file. Each call is one short transaction, so a reader and the writer never hold each other up for long.
class ChunkFile final : public ChunkSource {
 public:
  static Result<std::unique_ptr<ChunkFile>> open(const std::string& path);
  // Replaces what `check_recording_destination` allows.
  static Result<std::unique_ptr<ChunkFile>> create(const std::string& path);

  Result<ChunkIndex> index() override;
  Result<std::string> read(std::int64_t id, ChunkPart part) override;

  Status append(std::span<const Chunk> chunks);
  // Thins the recording, if so many more bytes would take it past its limit.
  Status make_room(std::int64_t wanted_bytes, std::int64_t most_bytes);
  // Needs no new space, so that it works on a full disk.
  Status close(bool finished, std::int64_t unwritten_rows);

 private:
  explicit ChunkFile(Database database, bool is_cut_off = false)
      : database_(std::move(database)), is_cut_off_(is_cut_off) {}
  Result<std::vector<StoredChunk>> stored_chunks();

  // Declared first so that it closes last: closing any descriptor of a file drops the locks that SQLite holds on it.
  FileDescriptor writer_claim_;
  Database database_;
  bool is_cut_off_;  // as by a copy that was interrupted
};

}  // namespace warpglass
