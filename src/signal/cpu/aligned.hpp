#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace warpglass::dsp::cpu {

template <class T>
struct CacheLineAllocator {
  using value_type = T;
  static constexpr std::align_val_t kLine{64};

  CacheLineAllocator() = default;
  template <class Other>
  CacheLineAllocator(const CacheLineAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), kLine)); }
  void deallocate(T* memory, std::size_t /*count*/) { ::operator delete(memory, kLine); }
  bool operator==(const CacheLineAllocator&) const = default;
};

using AlignedFloats = std::vector<float, CacheLineAllocator<float>>;

// No vector is wider. Buffers are padded by it, so that their last vector is whole.
inline constexpr std::size_t kMostLanes = 8;

constexpr std::size_t padded(std::size_t count) { return (count + kMostLanes - 1) / kMostLanes * kMostLanes; }

}  // namespace warpglass::dsp::cpu
