#pragma once

#include <algorithm>

#include "base/time.hpp"

namespace warpglass {

// Stops the asking of something that keeps failing, and lets one try through after each pause, which doubles.
class CircuitBreaker {
 public:
  static constexpr int kFailuresToOpen = 3;
  static constexpr Duration kFirstPause = std::chrono::seconds{1};
  static constexpr Duration kLongestPause = std::chrono::seconds{30};

  bool is_open() const { return failures_ >= kFailuresToOpen; }
  bool allows(Time time) const { return !is_open() || time >= retry_at_; }
  Time retry_at() const { return retry_at_; }

  void note(bool has_failed, Time time) {
    failures_ = has_failed ? std::min(failures_ + 1, kFailuresToOpen) : 0;
    pause_ = is_open() ? std::clamp(2 * pause_, kFirstPause, kLongestPause) : Duration{};
    retry_at_ = time + pause_;
  }

 private:
  int failures_ = 0;
  Duration pause_{};
  Time retry_at_;
};

}  // namespace warpglass
