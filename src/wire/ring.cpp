#include "wire/ring.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

#include "base/numbers.hpp"

namespace warpglass::wire {
namespace {

constexpr std::size_t kStateBytes = 16 << 10;
static_assert(sizeof(RingState) <= kStateBytes);
constexpr std::size_t kSmallestLanes = 16 << 10;
constexpr std::size_t kAlignment = sizeof(Header);
constexpr std::size_t kReservedShare = 16;
// Space goes back to the writer during a long drain, but not for each record: the cache line is shared.
constexpr std::size_t kReleaseBytes = 64 << 10;

Result<std::size_t> drain_space(const RingSpace& space, std::uint64_t& read, std::size_t most_bytes,
                                FunctionRef<void(const RecordView&)> visit) {
  const std::uint64_t written = space.cursors->written.load(std::memory_order_acquire);
  const std::uint64_t first = read;
  std::uint64_t released = read;
  while (read != written && read - first < most_bytes) {
    Header header;
    std::memcpy(static_cast<void*>(&header), space.at(read), sizeof header);
    const std::size_t room = std::min<std::size_t>(written - read, space.until_wrap(read));
    if (written - read > space.capacity || header.size < sizeof header || header.size > room ||
        header.size % kAlignment != 0) {
      return Error{"it wrote over its event buffer"};
    }
    if (header.type != Type::padding) visit({header, {space.at(read) + sizeof header, header.size - sizeof header}});
    read += header.size;
    if (read - released >= kReleaseBytes) space.cursors->read.store(released = read, std::memory_order_release);
  }
  if (read != released) space.cursors->read.store(read, std::memory_order_release);
  return read - first;
}

}  // namespace

RingSpace RingMemory::ring() const {
  return {{state_, &state_->ring}, reinterpret_cast<char*>(state_.get()) + kStateBytes, layout_.ring_bytes};
}

RingSpace RingMemory::lane(std::size_t index) const {
  const std::size_t each = layout_.lanes_bytes / kLanes;
  return {{state_, &state_->lanes[index]}, ring().bytes + layout_.ring_bytes + index * each, each};
}

Result<RingMemory> RingMemory::map(int file, Layout layout) {
  const std::size_t size = kStateBytes + layout.ring_bytes + layout.lanes_bytes;
  void* address = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (address == MAP_FAILED) return os_error("cannot map the event buffer");
  madvise(address, size, MADV_DONTFORK);
  return RingMemory{{static_cast<RingState*>(address), [size](RingState* state) { munmap(state, size); }}, layout};
}

Result<RingMemory> RingMemory::create(std::size_t capacity) {
  // Growing a memfd past this limit would kill the program with SIGXFSZ.
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  if (limit.rlim_cur < kStateBytes + kSmallestRing + kSmallestLanes)
    return Error{"the limit on file sizes leaves no event buffer"};
  const std::size_t room = limit.rlim_cur - kStateBytes;
  const std::size_t ring_bytes =
      std::bit_floor(std::clamp(capacity, kSmallestRing, std::min(kLargestRing, room - kSmallestLanes)));
  const std::size_t lanes_bytes = std::bit_floor(std::min(ring_bytes, room - ring_bytes));

  FileDescriptor file{memfd_create("warpglass", MFD_CLOEXEC | MFD_ALLOW_SEALING)};
  if (!file || ftruncate(file.get(), static_cast<off_t>(kStateBytes + ring_bytes + lanes_bytes)) != 0 ||
      fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
    return os_error("cannot make the event buffer");
  }
  auto memory = map(file.get(), {ring_bytes, lanes_bytes});
  if (memory) memory->file_ = std::move(file);
  return memory;
}

Result<RingMemory> RingMemory::attach(const FileDescriptor& file) {
  // Unsealed, the sender could shrink it and kill us with SIGBUS.
  const int seals = fcntl(file.get(), F_GET_SEALS);
  struct stat status {};
  if (seals < 0 || (seals & F_SEAL_SHRINK) == 0 || fstat(file.get(), &status) != 0) {
    return Error{"the event buffer is not a sealed memfd"};
  }
  const std::size_t both = status.st_size - kStateBytes;
  const std::size_t ring_bytes = std::bit_floor(both - 1);
  const std::size_t lanes_bytes = both - ring_bytes;
  if (ring_bytes < kSmallestRing || ring_bytes > kLargestRing || lanes_bytes < kSmallestLanes ||
      !std::has_single_bit(lanes_bytes)) {
    return Error{"the event buffer has an impossible size"};
  }
  return map(file.get(), {ring_bytes, lanes_bytes});
}

bool RingWriter::write(Header header, const void* record, std::size_t record_size, std::string_view text,
                       Priority priority) {
  text = text.substr(0, kMostTextBytes);
  header.text_size = static_cast<std::uint16_t>(text.size());
  header.size = static_cast<std::uint32_t>(rounded_up(sizeof header + record_size + text.size(), kAlignment));

  const std::size_t until_wrap = space_.until_wrap(written_);
  const Header padding{.size = header.size > until_wrap ? static_cast<std::uint32_t>(until_wrap) : 0};
  const std::uint64_t end = written_ + padding.size + header.size;
  const std::size_t for_events = space_.capacity - space_.capacity / kReservedShare;
  const std::size_t usable = priority == Priority::essential ? space_.capacity : for_events;
  if (end - known_read_ > usable) {
    known_read_ = space_.cursors->read.load(std::memory_order_acquire);
    if (end - known_read_ > usable) return false;
  }

  if (padding.size > 0) std::memcpy(space_.at(written_), &padding, sizeof padding);
  char* const place = space_.at(written_ + padding.size);
  std::memcpy(place, &header, sizeof header);
  std::memcpy(place + sizeof header, record, record_size);
  text.copy(place + sizeof header + record_size, text.size());
  written_ = end;
  clear_until_ = std::min(known_read_ + for_events, end + space_.until_wrap(end));
  space_.cursors->written.store(end, std::memory_order_release);
  return true;
}

bool RingWriter::is_half_empty() const {
  return written_ - space_.cursors->read.load(std::memory_order_relaxed) <= space_.capacity / 2;
}

Result<std::size_t> RingReader::drain(std::size_t most_bytes, FunctionRef<void(const RecordView&)> visit) {
  auto of_ring = drain_space(memory_.ring(), read_, most_bytes, visit);
  if (!of_ring) return of_ring;
  const std::size_t lanes = std::min<std::size_t>(state().lanes_in_use, kLanes);
  std::size_t of_lanes = 0;
  for (std::size_t turn = 0; turn < lanes && of_lanes < most_bytes; ++turn) {
    const std::size_t lane = next_lane_++ % lanes;
    auto bytes = drain_space(memory_.lane(lane), read_in_lane_[lane], most_bytes - of_lanes, visit);
    if (!bytes) return bytes;
    of_lanes += *bytes;
  }
  return *of_ring + of_lanes;
}

void RingReader::free_pages() const {
  char* const first = memory_.ring().bytes;
  const RingSpace last = memory_.lane(kLanes - 1);
  madvise(first, last.bytes + last.capacity - first, MADV_REMOVE);
}

}  // namespace warpglass::wire
