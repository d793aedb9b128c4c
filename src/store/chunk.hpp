#pragma once

#include <string>
#include <vector>

#include "base/result.hpp"
#include "base/time.hpp"

namespace warpglass {

inline constexpr std::size_t kMostChunkRows = 1 << 16;

// The tables of the timeline. The catalog's are named by `for_each_table`.
inline constexpr std::string_view kSpansTable = "spans";
// Spans of a second or more are kept apart, so that a chunk of the others covers only a short stretch.
inline constexpr std::string_view kLongSpansTable = "long_spans";
inline constexpr Duration kLongSpan = std::chrono::seconds{1};
inline constexpr std::string_view kEventsTable = "events";
inline constexpr std::string_view kAllocationsTable = "allocations";
inline constexpr std::string_view kSamplesTable = "samples";

constexpr bool is_timeline_table(std::string_view table) {
  return table == kSpansTable || table == kLongSpansTable || table == kEventsTable || table == kAllocationsTable ||
         table == kSamplesTable;
}

struct ChunkInfo {
  std::int64_t id = 0;  // in order of writing; given by the store
  std::string table;
  std::int64_t rows = 0;
  Time first;               // the earliest start, for the tables of the timeline
  Time last;                // the latest end
  Duration bucket_width{};  // of its roll-ups; 0 when it has none
  bool is_thinned = false;  // its rows are gone
};

// Some rows of one table, encoded. Never changed once made.
struct Chunk {
  ChunkInfo info;
  std::string rollups;
  std::string data;

  std::size_t size() const { return rollups.size() + data.size(); }
};

class ChunkSink {
 public:
  virtual ~ChunkSink() = default;

  // The chunks become visible together. A chunk refers only to catalog rows of this commit and earlier ones.
  virtual void commit(std::vector<Chunk> chunks) = 0;
};

struct ChunkIndex {
  std::vector<ChunkInfo> chunks;
  bool finished = true;
  std::int64_t unwritten_rows = 0;  // that the recorder had, and could not write
};

enum class ChunkPart : std::uint8_t { data, rollups };

class ChunkSource {
 public:
  virtual ~ChunkSource() = default;

  virtual Result<ChunkIndex> index() = 0;
  virtual Result<std::string> read(std::int64_t id, ChunkPart part) = 0;
};

}  // namespace warpglass
