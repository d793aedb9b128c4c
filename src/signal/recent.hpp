#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

namespace warpglass::dsp {

// Keeps the tables that were used last, within a budget, so that clients that try every size cannot fill the memory.
template <class Key, class Value>
class Recent {
 public:
  explicit Recent(std::size_t budget) : budget_(budget) {}

  std::shared_ptr<const Value> find(const Key& key) {
    const std::lock_guard lock{mutex_};
    const auto found = std::find_if(entries_.begin(), entries_.end(), [&](const Entry& e) { return e.key == key; });
    if (found == entries_.end()) return nullptr;
    std::rotate(entries_.begin(), found, found + 1);
    return entries_.front().value;
  }

  void keep(const Key& key, std::shared_ptr<const Value> value, std::size_t cost) {
    const std::lock_guard lock{mutex_};
    entries_.insert(entries_.begin(), Entry{key, std::move(value), cost});
    spent_ += cost;
    while (entries_.size() > kMostEntries || (spent_ > budget_ && entries_.size() > 1)) {
      spent_ -= entries_.back().cost;
      entries_.pop_back();
    }
  }

 private:
  static constexpr std::size_t kMostEntries = 64;

  struct Entry {
    Key key;
    std::shared_ptr<const Value> value;
    std::size_t cost = 0;
  };

  std::mutex mutex_;
  std::vector<Entry> entries_;  // the latest first
  std::size_t budget_;
  std::size_t spent_ = 0;
};

}  // namespace warpglass::dsp
