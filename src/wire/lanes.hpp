#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "wire/ring.hpp"

namespace warpglass::wire {

// A name that never moves or changes. Names in use together should have different numbers, close to each other.
struct LastingName {
  const char* text = nullptr;
  std::uint32_t number = 0;
};

// For one thread at a time. It has keys of its own for names, so that it can be read before or after the others.
class Lane {
 public:
  Lane(RingSpace space, std::size_t index)
      : writer_(std::move(space)), first_key_(static_cast<std::uint32_t>(kFirstLaneName + index * kNamesInLane)) {}

  // Each is false when there is no room.
  bool write(Clock clock, RangeBegin record, LastingName name);
  bool write(Clock clock, const RangeEnd& record);

  // Each is false, too, in the rare cases that take `write`.
  bool begin_quickly(Clock clock, std::int64_t time, std::uint64_t range, std::uint32_t thread, LastingName name) {
    return names_[slot_of(name)] == name.text &&
           writer_.write_quickly<RangeBegin>(clock, time, range, thread, key_of(name));
  }
  bool end_quickly(Clock clock, std::int64_t time, std::uint64_t range) {
    return writer_.write_quickly<RangeEnd>(clock, time, range);
  }

  bool is_half_empty() const { return writer_.is_half_empty(); }

 private:
  static std::uint32_t slot_of(LastingName name) { return name.number % kNamesInLane; }
  NameKey key_of(LastingName name) const { return NameKey{first_key_ + slot_of(name)}; }

  RingWriter writer_;
  std::uint32_t first_key_;
  std::array<const char*, kNamesInLane> names_{};
};

// Lends out the lanes of one recorder's memory, to any thread.
class LanePool {
 public:
  explicit LanePool(RingMemory memory) : memory_(std::move(memory)) { spare_.reserve(kLanes); }

  RingState& state() const { return memory_.state(); }
  // Null when none has room.
  std::unique_ptr<Lane> borrow();
  // Takes null too.
  void give_back(std::unique_ptr<Lane> lane);

 private:
  RingMemory memory_;
  std::recursive_mutex mutex_;  // as the producer's is
  std::vector<std::unique_ptr<Lane>> spare_;
  std::uint32_t made_ = 0;
};

}  // namespace warpglass::wire
