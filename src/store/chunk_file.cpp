#include "store/chunk_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/output_file.hpp"
#include "store/column_codec.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;

constexpr std::uint32_t kApplicationId = 0x57415250;  // "WARP"
constexpr int kPageBytes = 1024;
constexpr Duration kReaderPatience = 30s;
// The writer queues and tries again rather than keep readers out while it waits.
constexpr Duration kWriterPatience = 200ms;

constexpr const char* kSchema = R"(
  CREATE TABLE state(finished INTEGER NOT NULL, unwritten_rows INTEGER NOT NULL);
  INSERT INTO state VALUES(0, 0);
  CREATE TABLE chunks(id INTEGER PRIMARY KEY, table_name TEXT NOT NULL, row_count INTEGER NOT NULL,
    first_ns INTEGER NOT NULL, last_ns INTEGER NOT NULL, bucket_ns INTEGER NOT NULL, rollups BLOB, data BLOB);
)";

// The recorder holds a lock on one byte far beyond those that SQLite locks.
flock writer_claim_lock() { return {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = off_t{1} << 40, .l_len = 1}; }

bool is_being_written(const std::string& path) {
  const auto file = open_for_reading(path);
  flock lock = writer_claim_lock();
  return file && fcntl(file->get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

bool ends_within_page(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 && status.st_size % kPageBytes != 0;
}

}  // namespace

bool is_recording(std::string_view file_start) { return sqlite_application_id(file_start) == kApplicationId; }

Status check_recording_destination(const std::string& path) {
  if (auto status = check_replaceable(path, "a recording", is_recording); !status) return status;
  if (is_being_written(path)) return Error{path + " is being written by another recorder", "give each its own -o"};
  const auto trial = OutputFile::create(path);
  return trial ? Status{} : trial.error();
}

Result<std::unique_ptr<ChunkFile>> ChunkFile::open(const std::string& path) {
  auto database = Database::open(path, kReaderPatience);
  if (!database) return database.error();
  auto version = database->query_integer("PRAGMA user_version");
  // SQLite refuses all of a file that is shorter than its header says, unless its schema is writable.
  const bool is_refused = !version && !is_lock_timeout(version.error());
  const bool is_cut_off = (is_refused || ends_within_page(path)) &&
                          database->execute("PRAGMA writable_schema = ON; PRAGMA query_only = ON");
  if (is_cut_off) version = database->query_integer("PRAGMA user_version");
  if (!version) return damaged_chunk(version.error().message);
  if (*version > kFormatVersion) {
    return Error{fmt::format("it has format version {}, and this warpglass reads up to {}", *version, kFormatVersion),
                 "use a newer warpglass"};
  }
  return std::unique_ptr<ChunkFile>{new ChunkFile{std::move(*database), is_cut_off}};
}

Result<std::unique_ptr<ChunkFile>> ChunkFile::create(const std::string& path) {
  if (auto status = check_recording_destination(path); !status) return status.error();
  // Made under another name, so that the path never holds a recording without its tables.
  auto output = OutputFile::create(path);
  if (!output) return output.error();
  FileDescriptor claim{fcntl(output->descriptor(), F_DUPFD_CLOEXEC, 0)};
  const flock lock = writer_claim_lock();
  fcntl(claim.get(), F_OFD_SETLK, &lock);
  {
    auto draft = Database::open(output->temporary_path(), kWriterPatience);
    if (!draft) return draft.error();
    const auto status = draft->execute(fmt::format(
        "PRAGMA page_size = {}; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA application_id = {}; "
        "PRAGMA user_version = {}; {}",
        kPageBytes, kApplicationId, kFormatVersion, kSchema));
    if (!status) return status.error().while_doing("cannot write " + path);
  }
  // A journal left by a killed recorder would be played back into the new file.
  unlink((real_path(path) + "-journal").c_str());
  if (auto status = output->publish(); !status) return status.error();

  auto database = Database::open(path, kWriterPatience);
  if (!database) return database.error();
  // A journal that keeps its blocks lets `close` record what was lost after the disk has filled.
  if (auto status =
          database->execute("PRAGMA journal_mode = PERSIST; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF");
      !status) {
    return status.error();
  }
  std::unique_ptr<ChunkFile> file{new ChunkFile{std::move(*database)}};
  file->writer_claim_ = std::move(claim);
  return file;
}

Result<ChunkIndex> ChunkFile::index() {
  auto state = database_.prepare("SELECT finished, unwritten_rows FROM state");
  if (!state) return damaged_chunk(state.error().message);

  // The state comes first: once it says finished, every chunk is there.
  ChunkIndex index{.finished = false};
  Status status = state->run([&] {
    index.finished = state->integer(0) != 0;
    index.unwritten_rows = state->integer(1);
  });
  if (!status) return is_lock_timeout(status.error()) ? status.error() : damaged_chunk(status.error().message);
  auto chunks = stored_chunks();
  if (!chunks) return chunks.error();
  index.finished &= !is_cut_off_;
  for (StoredChunk& chunk : *chunks) {
    // Later chunks may need the catalog rows of one that is missing.
    if (is_cut_off_ && !chunk.info.is_thinned) {
      const auto data = read(chunk.info.id, ChunkPart::data);
      if (!data || !are_columns_intact(*data)) break;
    }
    index.chunks.push_back(std::move(chunk.info));
  }
  return index;
}

Result<std::vector<StoredChunk>> ChunkFile::stored_chunks() {
  auto select = database_.prepare(
      "SELECT id, table_name, row_count, first_ns, last_ns, bucket_ns, length(data) IS NULL, length(data), "
      "length(rollups) "
      "FROM chunks ORDER BY id");
  if (!select) return damaged_chunk(select.error().message);
  std::vector<StoredChunk> chunks;
  const Status status = select->run([&] {
    chunks.push_back(
        {{select->integer(0), std::string(select->bytes(1)), select->integer(2), time_at(select->integer(3)),
          time_at(select->integer(4)), Duration{select->integer(5)}, select->integer(6) != 0},
         select->integer(7),
         select->integer(8)});
  });
  if (!status && (!is_cut_off_ || chunks.empty())) return damaged_chunk(status.error().message);
  return chunks;
}

Result<std::string> ChunkFile::read(std::int64_t id, ChunkPart part) {
  auto select = database_.prepare(
      fmt::format("SELECT {0}, {0} IS NULL FROM chunks WHERE id = ?", part == ChunkPart::data ? "data" : "rollups"));
  if (!select) return select.error();
  std::string bytes;
  bool is_gone = false;
  const Status status = select->bind(id).run([&] {
    bytes = select->bytes(0);
    is_gone = select->integer(1) != 0;
  });
  if (!status) return damaged_chunk(status.error().message);
  if (is_gone && part == ChunkPart::data) {
    return Error{"its recorder gave up a part, for --max-size, while that was being read",
                 "try again, or choose a later part with --from"};
  }
  return bytes;
}

Status ChunkFile::append(std::span<const Chunk> chunks) {
  return database_.transaction("BEGIN EXCLUSIVE", [&]() -> Status {
    auto insert = database_.prepare("INSERT INTO chunks VALUES(NULL, ?, ?, ?, ?, ?, ?, ?)");
    if (!insert) return insert.error();
    for (const auto& [info, rollups, data] : chunks) {
      insert->bind(info.table).bind(info.rows).bind(nanoseconds(info.first)).bind(nanoseconds(info.last));
      if (auto status = insert->bind(info.bucket_width.count()).bind(Blob{rollups}).bind(Blob{data}).run(); !status) {
        return status;
      }
    }
    return {};
  });
}

Status ChunkFile::make_room(std::int64_t wanted_bytes, std::int64_t most_bytes) {
  const auto used = database_.query_integer(
      "SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, "
      "pragma_page_size");
  if (!used) return used.error();
  if (*used + wanted_bytes <= most_bytes) return {};
  const auto chunks = stored_chunks();
  if (!chunks) return chunks.error();
  const Thinning thinning = plan_thinning(*chunks, most_bytes - wanted_bytes);
  const auto clear = [this](const char* column, const std::vector<std::int64_t>& ids) -> Status {
    auto update = database_.prepare(fmt::format("UPDATE chunks SET {} = NULL WHERE id = ?", column));
    Status status = update ? Status{} : update.error();
    for (auto id = ids.begin(); status && id != ids.end(); ++id) status = update->bind(*id).run();
    return status;
  };
  // The pages that this frees are used again, so the file stops growing.
  return database_.transaction("BEGIN EXCLUSIVE", [&] {
    const Status status = clear("data", thinning.lose_rows);
    return status ? clear("rollups", thinning.lose_rollups) : status;
  });
}

Status ChunkFile::close(bool finished, std::int64_t unwritten_rows) {
  return database_.execute(fmt::format(
      "UPDATE state SET finished = {:d}, unwritten_rows = {}; PRAGMA journal_mode = DELETE", finished, unwritten_rows));
}

}  // namespace warpglass
