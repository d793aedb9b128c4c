#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "base/result.hpp"

namespace warpglass::gpu {

class MemoryPool;

// Memory on loan from a pool, aligned to 256 bytes and not cleared. Work that uses it must end before it does.
class Buffer {
 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer();

  template <class T>
  T* as() const {
    return static_cast<T*>(address_);
  }
  // At least what was asked for.
  std::size_t bytes() const { return bytes_; }

 private:
  friend class MemoryPool;
  Buffer(MemoryPool& pool, void* address, std::size_t bytes) : pool_(&pool), address_(address), bytes_(bytes) {}
  void swap(Buffer& other) noexcept;

  MemoryPool* pool_ = nullptr;
  void* address_ = nullptr;
  std::size_t bytes_ = 0;
};

struct PoolUse {
  std::size_t lent_bytes = 0;
  std::size_t spare_bytes = 0;
  std::size_t spare_blocks = 0;
};

// Keeps freed blocks for the next caller, since the driver takes longer over one than most of our kernels run.
class MemoryPool {
 public:
  struct Allocator {
    std::function<Result<void*>(std::size_t)> allocate;
    std::function<void(void*)> free;
  };

  MemoryPool(Allocator allocator, std::size_t most_spare_bytes)
      : allocator_(std::move(allocator)), most_spare_bytes_(most_spare_bytes) {}

  Result<Buffer> take(std::size_t bytes);
  void free_spares();
  PoolUse use() const;

 private:
  friend class Buffer;
  void give_back(void* address, std::size_t bytes);

  Allocator allocator_;
  std::size_t most_spare_bytes_;
  mutable std::mutex mutex_;
  std::multimap<std::size_t, void*> spares_;
  PoolUse use_;
};

}  // namespace warpglass::gpu
