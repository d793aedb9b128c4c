#pragma once

#include <algorithm>
#include <chrono>

#include "base/function_ref.hpp"

namespace warpglass::bench {

// The seconds of the fastest of at least three runs: other programs can only make a run slower.
inline double best_seconds(double budget_seconds, FunctionRef<void()> work) {
  using Clock = std::chrono::steady_clock;
  const auto since = [](Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
  };
  const auto began = Clock::now();
  double best = 1e9;
  for (int runs = 0; runs < 3 || since(began) < budget_seconds; ++runs) {
    const auto start = Clock::now();
    work();
    best = std::min(best, since(start));
  }
  return best;
}

}  // namespace warpglass::bench
