#pragma once

#include <cstdint>
#include <optional>

#include "base/time.hpp"

namespace warpglass {

// Holds tracing to a share of the program's time by tracing in windows. Each window's launches say what it cost, and so
// how long the next pause must be.
class TraceSchedule {
 public:
  // Long enough to hold several steps of most programs.
  static constexpr Duration kWindow = std::chrono::seconds{2};

  TraceSchedule(Time start, double allowed_share) : allowed_share_(allowed_share), window_start_(start) {}

  // `launches` counts all so far, and `processes` are those that share them.
  bool should_trace(Time time, std::int64_t launches, std::size_t processes);

 private:
  double allowed_share_;
  Time window_start_;
  std::int64_t launches_before_ = 0;
};

}  // namespace warpglass
