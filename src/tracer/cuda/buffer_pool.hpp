#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <mutex>

namespace warpglass::tracer {

// The buffers that CUPTI fills. Before 12.9 it crashes when refused one, so a reserve outlasts a failed allocation.
class BufferPool {
 public:
  // Each flush takes the buffer in use, and the program's next call waits for CUPTI to prepare another: keep it small.
  static constexpr std::size_t kBufferBytes = 1 << 20;

  BufferPool() {
    while (spare_count_ < kReserve) spare_[spare_count_++] = allocate();
  }

  std::uint8_t* take() noexcept {
    const std::scoped_lock lock{mutex_};
    std::uint8_t* const fresh = spare_count_ > kReserve ? nullptr : allocate();
    return fresh || spare_count_ == 0 ? fresh : spare_[--spare_count_];
  }

  void give_back(std::uint8_t* buffer) noexcept {
    const std::scoped_lock lock{mutex_};
    if (spare_count_ == spare_.size()) return std::free(buffer);
    spare_[spare_count_++] = buffer;
  }

 private:
  static constexpr std::size_t kReserve = 4;

  static std::uint8_t* allocate() { return static_cast<std::uint8_t*>(std::calloc(1, kBufferBytes)); }

  std::mutex mutex_;
  std::array<std::uint8_t*, 32> spare_{};
  std::size_t spare_count_ = 0;
};

}  // namespace warpglass::tracer
