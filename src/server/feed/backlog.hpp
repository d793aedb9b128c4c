#pragma once

#include <deque>
#include <memory>

#include "engine/live/live_outlet.hpp"

namespace warpglass::feed {

// The live rows that left together. Never changed once made.
struct Batch {
  std::int64_t sequence = 0;
  Time sent;
  TimelineRows rows;
};

using SharedBatch = std::shared_ptr<const Batch>;

// The latest batches, in which each viewer has its own place.
class Backlog {
 public:
  static constexpr Duration kKept = std::chrono::seconds{30};
  static constexpr std::size_t kMostBytes = 64 << 20;

  SharedBatch add(TimelineRows rows, Time time);
  void forget_before(Time time);

  std::int64_t first() const { return end_ - std::ssize(entries_); }
  std::int64_t end() const { return end_; }
  const Batch& at(std::int64_t sequence) const { return *entries_[sequence - first()].batch; }
  // No row of this batch or a later one starts earlier. Empty when that is no longer known.
  std::optional<Time> earliest_since(std::int64_t sequence) const;

 private:
  struct Entry {
    SharedBatch batch;
    std::size_t bytes = 0;
  };
  // Of a second's batches.
  struct Mark {
    std::int64_t first_sequence = 0;
    Time sent;
    Time earliest;
  };

  std::deque<Entry> entries_;
  std::deque<Mark> marks_;
  std::size_t bytes_ = 0;
  std::int64_t end_ = 1;
};

}  // namespace warpglass::feed
