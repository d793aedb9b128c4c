#pragma once

#include <algorithm>
#include <random>

#include "base/time.hpp"

namespace warpglass::market {

// Pauses that double up to a limit. Each is up to a quarter longer at random, so that clients do not return together.
class Backoff {
 public:
  Backoff(Duration shortest, Duration longest) : shortest_(shortest), longest_(longest), next_(shortest) {}

  Duration next() {
    const Duration pause = next_;
    next_ = std::min(2 * next_, longest_);
    return pause + Duration{std::uniform_int_distribution<Duration::rep>{0, pause.count() / 4}(random_)};
  }
  void reset() { next_ = shortest_; }

 private:
  Duration shortest_;
  Duration longest_;
  Duration next_;
  std::minstd_rand random_{static_cast<std::minstd_rand::result_type>(nanoseconds(now()))};
};

}  // namespace warpglass::market
