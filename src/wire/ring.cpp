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

constexpr std::size_t kStateBytes = 4096;
constexpr std::size_t kAlignment = sizeof(Header);
constexpr std::size_t kReservedShare = 16;
// Space goes back to the writer during a long drain, but not for each record: the cache line is shared.
constexpr std::size_t kReleaseBytes = 64 << 10;

}  // namespace

void RingMemory::Unmap::operator()(void* address) const { munmap(address, size); }

std::size_t RingMemory::capacity() const { return mapping_.get_deleter().size - kStateBytes; }

char* RingMemory::at(std::uint64_t position) const {
  return static_cast<char*>(mapping_.get()) + kStateBytes + (position & (capacity() - 1));
}

Result<RingMemory> RingMemory::map(int file, std::size_t size) {
  void* address = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (address == MAP_FAILED) return os_error("cannot map the event buffer");
  madvise(address, size, MADV_DONTFORK);
  return RingMemory{address, size};
}

Result<RingMemory> RingMemory::create(std::size_t capacity) {
  // Growing a memfd past this limit would kill the program with SIGXFSZ.
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  if (limit.rlim_cur < kStateBytes + kSmallestRing) return Error{"the limit on file sizes leaves no event buffer"};
  capacity = std::clamp(capacity, kSmallestRing, std::min<std::size_t>(kLargestRing, limit.rlim_cur - kStateBytes));
  const std::size_t size = kStateBytes + std::bit_floor(capacity);

  FileDescriptor file{memfd_create("warpglass", MFD_CLOEXEC | MFD_ALLOW_SEALING)};
  if (!file || ftruncate(file.get(), static_cast<off_t>(size)) != 0 ||
      fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
    return os_error("cannot make the event buffer");
  }
  auto memory = map(file.get(), size);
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
  const std::size_t capacity = status.st_size - kStateBytes;
  if (!std::has_single_bit(capacity) || capacity < kSmallestRing || capacity > kLargestRing) {
    return Error{"the event buffer has an impossible size"};
  }
  return map(file.get(), status.st_size);
}

bool RingWriter::write(Header header, const void* record, std::size_t record_size, std::string_view text,
                       Priority priority) {
  text = text.substr(0, kMostTextBytes);
  header.text_size = static_cast<std::uint16_t>(text.size());
  header.size = static_cast<std::uint32_t>(rounded_up(sizeof header + record_size + text.size(), kAlignment));

  const std::size_t capacity = memory_.capacity();
  const std::size_t until_wrap = capacity - (written_ & (capacity - 1));
  const Header padding{.size = header.size > until_wrap ? static_cast<std::uint32_t>(until_wrap) : 0};
  const std::uint64_t end = written_ + padding.size + header.size;
  const std::size_t usable = priority == Priority::essential ? capacity : capacity - capacity / kReservedShare;
  if (end - known_read_ > usable) {
    known_read_ = state().read.load(std::memory_order_acquire);
    if (end - known_read_ > usable) return false;
  }

  if (padding.size > 0) std::memcpy(memory_.at(written_), &padding, sizeof padding);
  char* const place = memory_.at(written_ + padding.size);
  std::memcpy(place, &header, sizeof header);
  std::memcpy(place + sizeof header, record, record_size);
  text.copy(place + sizeof header + record_size, text.size());
  written_ = end;
  state().written.store(end, std::memory_order_release);
  return true;
}

Result<std::size_t> RingReader::drain(std::size_t most_bytes, FunctionRef<void(const RecordView&)> visit) {
  const std::size_t capacity = memory_.capacity();
  const std::uint64_t written = state().written.load(std::memory_order_acquire);
  const std::uint64_t first = read_;
  std::uint64_t released = read_;
  while (read_ != written && read_ - first < most_bytes) {
    Header header;
    std::memcpy(static_cast<void*>(&header), memory_.at(read_), sizeof header);
    const std::size_t room = std::min<std::size_t>(written - read_, capacity - (read_ & (capacity - 1)));
    if (written - read_ > capacity || header.size < sizeof header || header.size > room ||
        header.size % kAlignment != 0) {
      return Error{"it wrote over its event buffer"};
    }
    if (header.type != Type::padding) visit({header, {memory_.at(read_) + sizeof header, header.size - sizeof header}});
    read_ += header.size;
    if (read_ - released >= kReleaseBytes) memory_.state().read.store(released = read_, std::memory_order_release);
  }
  memory_.state().read.store(read_, std::memory_order_release);
  return read_ - first;
}

}  // namespace warpglass::wire
