#pragma once

#include <cstddef>

namespace warpglass::gpu {

struct SumJob {
  const int* values;
  std::size_t count;
  int* total;
};

}  // namespace warpglass::gpu
