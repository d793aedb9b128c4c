#pragma once

#include <atomic>
#include <cstring>
#include <memory>
#include <optional>
#include <string_view>

#include "base/files.hpp"
#include "base/function_ref.hpp"
#include "wire/records.hpp"

namespace warpglass::wire {

inline constexpr std::size_t kSmallestRing = 64 << 10;
inline constexpr std::size_t kUsualRing = 32 << 20;
inline constexpr std::size_t kLargestRing = 1 << 30;

// The start of the shared memory. It outlives the traced process, so its counts are exact even after a SIGKILL.
struct RingState {
  alignas(64) std::atomic<std::uint64_t> written;
  alignas(64) std::atomic<std::uint64_t> read;
  alignas(64) std::atomic<std::uint64_t> dropped;
  std::atomic<std::uint32_t> unflushed_tracers;  // those that may hold events back, until they flush at exit
};

// Memory shared through a memfd, which needs no /dev/shm and no file system.
class RingMemory {
 public:
  // The capacity is rounded down to a power of two, and to what the limit on file sizes allows.
  static Result<RingMemory> create(std::size_t capacity);
  // Trusts nothing about the file.
  static Result<RingMemory> attach(const FileDescriptor& file);

  RingState& state() const { return *static_cast<RingState*>(mapping_.get()); }
  char* at(std::uint64_t position) const;
  std::size_t capacity() const;
  // The file of a ring that was created here, to send and then close.
  FileDescriptor take_file() { return std::move(file_); }

 private:
  struct Unmap {
    std::size_t size;
    void operator()(void* address) const;
  };
  static Result<RingMemory> map(int file, std::size_t size);
  RingMemory(void* address, std::size_t size) : mapping_(address, Unmap{size}) {}

  std::unique_ptr<void, Unmap> mapping_;
  FileDescriptor file_;
};

// Events leave the last part of the ring to the few records that give them their meaning.
enum class Priority : std::uint8_t { event, essential };

// Never waits. For one thread at a time.
class RingWriter {
 public:
  explicit RingWriter(RingMemory memory) : memory_(std::move(memory)) {}

  // False when there is no room.
  bool write(Header header, const void* record, std::size_t record_size, std::string_view text, Priority priority);
  RingState& state() const { return memory_.state(); }

 private:
  RingMemory memory_;
  std::uint64_t written_ = 0;
  std::uint64_t known_read_ = 0;
};

// A record, as it lies in memory that the sender can still change.
struct RecordView {
  Header header;
  std::string_view bytes;

  // A copy, or nothing when the sizes do not fit this type.
  template <class Record>
  std::optional<std::pair<Record, std::string_view>> as() const {
    if (sizeof(Record) + header.text_size > bytes.size()) return std::nullopt;
    Record record;
    std::memcpy(static_cast<void*>(&record), bytes.data(), sizeof record);
    return std::pair{record, bytes.substr(sizeof record, header.text_size)};
  }
};

class RingReader {
 public:
  explicit RingReader(RingMemory memory) : memory_(std::move(memory)) {}

  // Visits what has been written, up to about so many bytes, and returns how many that was. Fails for good when the
  // sender has written over the ring.
  Result<std::size_t> drain(std::size_t most_bytes, FunctionRef<void(const RecordView&)> visit);
  const RingState& state() const { return memory_.state(); }

 private:
  RingMemory memory_;
  std::uint64_t read_ = 0;
};

}  // namespace warpglass::wire
