#pragma once

#include <cstdint>

namespace warpglass {

// A limit of 0 is not known.
struct DeviceLimits {
  std::int64_t memory_bytes = 0;
  std::int64_t memory_bytes_per_second = 0;
  std::int64_t sm_count = 0;
  std::int64_t compute_major = 0;
  std::int64_t compute_minor = 0;
  std::int64_t warp_size = 0;
  std::int64_t threads_per_sm = 0;
  std::int64_t blocks_per_sm = 0;
  std::int64_t registers_per_sm = 0;
  std::int64_t shared_bytes_per_sm = 0;
};

}  // namespace warpglass
