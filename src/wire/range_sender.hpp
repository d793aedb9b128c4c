#pragma once

#include "wire/cycles.hpp"
#include "wire/producer.hpp"

namespace warpglass::wire {

// Sends one thread's ranges with no lock, through a lane to each recorder. They are in shared memory when the call
// returns, so no end of the thread or the process loses one. With no lane to be had, they go by the producer's ring.
class RangeSender {
 public:
  RangeSender(Producer& producer, std::uint32_t thread);
  RangeSender(const RangeSender&) = delete;
  ~RangeSender();

  // 0 when it was not sent.
  std::uint64_t begin(LastingName name) {
    if (next_range_ % kRangesAtOnce == 0) [[unlikely]]
      take_ranges();
    look_for_changes();
    const std::uint64_t range = next_range_++;
    const std::int64_t time = stamp();
    const auto begin_on = [&](Way& way) {
      if (!way.pool) return false;
      if (way.lane && way.lane->begin_quickly(clock_, time, range, thread_, name)) [[likely]]
        return true;
      return begin_slowly(way, time, range, name);
    };
    const bool has_recorder_got_it = begin_on(ways_[0]);
    return begin_on(ways_[1]) || has_recorder_got_it ? range : 0;
  }

  // The range may be another thread's.
  void end(std::uint64_t range) {
    const std::int64_t time = stamp();
    look_for_changes();
    const auto end_on = [&](Way& way) {
      if (way.pool && !(way.lane && way.lane->end_quickly(clock_, time, range))) [[unlikely]]
        end_slowly(way, time, range);
    };
    end_on(ways_[0]);
    end_on(ways_[1]);
  }

 private:
  static constexpr std::uint64_t kRangesAtOnce = 1 << 16;

  struct Way {
    Outlet outlet{};
    std::shared_ptr<LanePool> pool;  // null with no recorder
    std::unique_ptr<Lane> lane;

    void leave_lane();
    bool change_lane();
  };

  std::int64_t stamp() const { return clock_ == Clock::cycles ? read_cycles() : nanoseconds(now()); }
  void look_for_changes() {
    if (changes_seen_ != producer_.changes()) [[unlikely]]
      find_ways();
  }
  void find_ways();
  void take_ranges();
  bool begin_slowly(Way& way, std::int64_t time, std::uint64_t range, LastingName name);
  void end_slowly(Way& way, std::int64_t time, std::uint64_t range);

  Producer& producer_;
  Clock clock_;
  std::uint32_t thread_;
  unsigned changes_seen_ = 0;
  std::uint64_t next_range_ = 0;
  std::array<Way, kOutlets.size()> ways_{{{Outlet::recorder}, {Outlet::profile}}};
};

}  // namespace warpglass::wire
