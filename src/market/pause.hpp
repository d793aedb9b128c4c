#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "base/time.hpp"

namespace warpglass::market {

// False when it was cut short by the request to stop.
inline bool pause_for(Duration length, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock{mutex};
  std::condition_variable_any{}.wait_for(lock, stop, length, [] { return false; });
  return !stop.stop_requested();
}

}  // namespace warpglass::market
