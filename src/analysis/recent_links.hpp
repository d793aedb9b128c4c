#pragma once

#include <unordered_map>

#include "model/ids.hpp"

namespace warpglass {

// What is known of each of the latest launches, for when its device work turns up. A driver queues a few thousand.
template <class Value>
class RecentLinks {
 public:
  static constexpr std::size_t kRemembered = 1 << 16;

  void put(Link link, const Value& value) {
    if (!is_set(link)) return;
    if (newer_.size() >= kRemembered) {
      older_.swap(newer_);
      newer_.clear();
    }
    newer_.try_emplace(link, value);  // a runtime call may hold a driver call of the same link
  }

  Value* find(Link link) {
    if (const auto found = newer_.find(link); found != newer_.end()) return &found->second;
    const auto found = older_.find(link);
    return found == older_.end() ? nullptr : &found->second;
  }

 private:
  std::unordered_map<Link, Value> newer_;
  std::unordered_map<Link, Value> older_;
};

}  // namespace warpglass
