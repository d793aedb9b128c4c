#pragma once

// The memory that a process shares with a recorder: one ring for all its threads, and as much again in small rings,
// the lanes, which threads borrow so that their ranges need no lock.

#include <array>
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

// In bytes since the start.
struct RingCursors {
  alignas(64) std::atomic<std::uint64_t> written;
  alignas(64) std::atomic<std::uint64_t> read;
};

// The start of the shared memory. It outlives the traced process, so its counts are exact even after a SIGKILL.
struct RingState {
  RingCursors ring;
  std::array<RingCursors, kLanes> lanes;
  alignas(64) std::atomic<std::uint64_t> dropped;
  std::atomic<std::uint32_t> unflushed_tracers;  // those that may hold events back, until they flush at exit
  std::atomic<std::uint32_t> lanes_in_use;
};

// The ring, or one lane. It keeps the memory mapped.
struct RingSpace {
  std::shared_ptr<RingCursors> cursors;
  char* bytes = nullptr;
  std::size_t capacity = 0;  // a power of two

  char* at(std::uint64_t position) const { return bytes + (position & (capacity - 1)); }
  std::size_t until_wrap(std::uint64_t position) const { return capacity - (position & (capacity - 1)); }
};

// Memory shared through a memfd, which needs no /dev/shm and no file system.
class RingMemory {
 public:
  // The capacity is rounded down to a power of two, and to what the limit on file sizes allows. The lanes give way
  // first.
  static Result<RingMemory> create(std::size_t capacity);
  // Trusts nothing about the file.
  static Result<RingMemory> attach(const FileDescriptor& file);

  RingState& state() const { return *state_; }
  RingSpace ring() const;
  RingSpace lane(std::size_t index) const;
  char* at(std::uint64_t position) const { return ring().at(position); }
  // The file of a ring that was created here, to send and then close.
  FileDescriptor take_file() { return std::move(file_); }

 private:
  // Both are powers of two, and the lanes have no more than the ring, so their sum tells them.
  struct Layout {
    std::size_t ring_bytes = 0;
    std::size_t lanes_bytes = 0;
  };

  static Result<RingMemory> map(int file, Layout layout);
  RingMemory(std::shared_ptr<RingState> state, Layout layout) : state_(std::move(state)), layout_(layout) {}

  std::shared_ptr<RingState> state_;
  Layout layout_;
  FileDescriptor file_;
};

// Events leave the last part of the ring to the few records that give them their meaning.
enum class Priority : std::uint8_t { event, essential };

// Never waits. For one thread at a time.
class RingWriter {
 public:
  explicit RingWriter(RingSpace space) : space_(std::move(space)) {}
  explicit RingWriter(const RingMemory& memory) : RingWriter(memory.ring()) {}

  // False when there is no room.
  bool write(Header header, const void* record, std::size_t record_size, std::string_view text, Priority priority);

  // An event with no text, in a few instructions. False also where `write` would wrap, or look at the reader. It takes
  // the fields apart, since copying a record that was just made stalls the processor.
  template <class Record, class... Fields>
  bool write_quickly(Clock clock, Fields... fields) {
    static_assert(sizeof(Record) % sizeof(Header) == 0);
    constexpr std::uint32_t kSize = sizeof(Header) + sizeof(Record);
    const std::uint64_t end = written_ + kSize;
    if (end > clear_until_) return false;
    char* const place = space_.at(std::exchange(written_, end));
    std::atomic<std::uint64_t>& shown = space_.cursors->written;
    new (place) Header{Record::kType, clock, 0, kSize};
    new (place + sizeof(Header)) Record{fields...};
    shown.store(end, std::memory_order_release);
    return true;
  }

  bool is_half_empty() const;

 private:
  RingSpace space_;
  std::uint64_t written_ = 0;
  std::uint64_t known_read_ = 0;
  std::uint64_t clear_until_ = 0;  // events fit up to here, without a wrap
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

  // Visits what has been written, up to about so many bytes of the ring and as many of the lanes, and returns how many
  // that was. Fails for good when the sender has written over them.
  Result<std::size_t> drain(std::size_t most_bytes, FunctionRef<void(const RecordView&)> visit);
  const RingState& state() const { return memory_.state(); }
  // After the last drain. A thread that marks nothing more keeps its lane mapped, and so all the pages.
  void free_pages() const;

 private:
  RingMemory memory_;
  std::uint64_t read_ = 0;
  std::array<std::uint64_t, kLanes> read_in_lane_{};
  std::size_t next_lane_ = 0;
};

}  // namespace warpglass::wire
