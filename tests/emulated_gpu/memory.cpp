#include "emulated_gpu/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "base/numbers.hpp"

namespace warpglass::emulated {
namespace {

std::size_t page_bytes() { return sysconf(_SC_PAGESIZE); }
std::size_t padding_before(std::size_t bytes) { return rounded_up(bytes, page_bytes()) - bytes; }

}  // namespace

void* Memory::allocate(std::size_t bytes) {
  bytes = rounded_up<std::size_t>(bytes, 256);
  const std::size_t padding = padding_before(bytes);
  void* pages = mmap(nullptr, padding + bytes + page_bytes(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  mprotect(pages, padding + bytes, PROT_READ | PROT_WRITE);
  std::memset(pages, 0xff, padding + bytes);
  std::byte* block = static_cast<std::byte*>(pages) + padding;
  blocks_[block] = bytes;
  protect(block, bytes);
  return block;
}

bool Memory::free(void* address) {
  const auto block = blocks_.extract(static_cast<std::byte*>(address));
  if (!block) return false;
  const std::size_t padding = padding_before(block.mapped());
  return munmap(block.key() - padding, padding + block.mapped() + page_bytes()) == 0;
}

bool Memory::holds(const void* address, std::size_t bytes) const {
  const auto* start = static_cast<const std::byte*>(address);
  const auto after = blocks_.upper_bound(start);
  return after != blocks_.begin() && start + bytes <= std::prev(after)->first + std::prev(after)->second;
}

std::size_t Memory::used_bytes() const {
  std::size_t total = 0;
  for (const auto& [block, bytes] : blocks_) total += bytes;
  return total;
}

void Memory::open() {
  is_open_ = true;
  for (const auto& [block, bytes] : blocks_) protect(block, bytes);
}

void Memory::close() {
  is_open_ = false;
  for (const auto& [block, bytes] : blocks_) protect(block, bytes);
}

void Memory::protect(std::byte* block, std::size_t bytes) const {
  const std::size_t padding = padding_before(bytes);
  mprotect(block - padding, padding + bytes, is_open_ ? PROT_READ | PROT_WRITE : PROT_NONE);
}

}  // namespace warpglass::emulated
