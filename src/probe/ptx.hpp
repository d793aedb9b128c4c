#pragma once

#include <cstdint>
#include <string>

#include "base/result.hpp"

namespace warpglass::probe {

// A module for the driver to compile, with one kernel:
//   probe(float* counts, uint32_t rounds, float one, const float* ones)
// Each thread stores in `counts` how many multiply-adds it did, or how many floats it read from `ones`.
struct PtxKernel {
  std::string method;
  std::string text;
  std::int64_t count_per_round = 0;
  std::int64_t most_rounds = 0;  // past which a float would stop counting
  int blocks_per_sm = 0;
};

inline constexpr const char* kPtxEntry = "probe";
inline constexpr int kThreadsPerBlock = 256;

PtxKernel empty_kernel();
PtxKernel read_kernel();
PtxKernel fp32_kernel();
// With 16-bit inputs and 32-bit sums, as frameworks use. By compute capability.
Result<PtxKernel> tensor_kernel(int major, int minor);

}  // namespace warpglass::probe
