#include "gpu/memory_pool.hpp"

#include <bit>

#include "base/numbers.hpp"

namespace warpglass::gpu {
namespace {

constexpr std::size_t kSmallestBlock = 256;
constexpr std::size_t kLargestBlock = std::size_t{1} << 48;

// Four sizes to each doubling, so that near sizes share blocks and at most a fifth is wasted.
std::size_t block_size_for(std::size_t bytes) {
  return rounded_up(std::max<std::size_t>(bytes, 1), std::max(kSmallestBlock, std::bit_floor(bytes) / 4));
}

}  // namespace

Buffer::~Buffer() {
  if (pool_) pool_->give_back(address_, bytes_);
}

void Buffer::swap(Buffer& other) noexcept {
  std::swap(pool_, other.pool_);
  std::swap(address_, other.address_);
  std::swap(bytes_, other.bytes_);
}

Result<Buffer> MemoryPool::take(std::size_t bytes) {
  if (bytes > kLargestBlock) return Error{"no GPU has " + std::to_string(bytes) + " bytes of memory"};
  const std::size_t size = block_size_for(bytes);
  std::unique_lock lock{mutex_};
  if (const auto spare = spares_.extract(size)) {
    use_.spare_bytes -= size;
    use_.lent_bytes += size;
    return Buffer{*this, spare.mapped(), size};
  }
  lock.unlock();
  auto address = allocator_.allocate(size);
  if (!address) {
    free_spares();
    address = allocator_.allocate(size);
  }
  if (!address) return address.error();
  lock.lock();
  use_.lent_bytes += size;
  return Buffer{*this, *address, size};
}

void MemoryPool::give_back(void* address, std::size_t bytes) {
  std::unique_lock lock{mutex_};
  use_.lent_bytes -= bytes;
  if (use_.spare_bytes + bytes <= most_spare_bytes_) {
    spares_.emplace(bytes, address);
    use_.spare_bytes += bytes;
    return;
  }
  lock.unlock();
  allocator_.free(address);
}

void MemoryPool::free_spares() {
  std::unique_lock lock{mutex_};
  const auto spares = std::exchange(spares_, {});
  use_.spare_bytes = 0;
  lock.unlock();
  for (const auto& [bytes, address] : spares) allocator_.free(address);
}

PoolUse MemoryPool::use() const {
  const std::lock_guard lock{mutex_};
  return {use_.lent_bytes, use_.spare_bytes, spares_.size()};
}

}  // namespace warpglass::gpu
