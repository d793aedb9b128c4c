#pragma once

#include <cstdint>
#include <vector>

#include "base/time.hpp"

namespace warpglass {

// An unknown of the regression: one name of kernel, copy or set.
using Column = std::uint32_t;
inline constexpr Column kIdleColumn = 0;   // no kernel runs, though a copy may
inline constexpr Column kOtherColumn = 1;  // all the names that have no column of their own

struct Share {
  Column column = 0;
  double share = 0;  // of the interval; above 1 when launches overlap
};

// Cuts a device's timeline into intervals, and tells how much of each interval each column covered.
class TimeShares {
 public:
  // In order of start.
  void add(Column column, bool is_kernel, Time start, Time end);
  // The interval since the last cut. The idle column comes first and is always there. Valid until the next call.
  const std::vector<Share>& cut(Time at);

 private:
  struct Work {
    Time start;
    Time end;
    Column column;
    bool is_kernel;
  };

  void settle(Time until);

  std::vector<Work> running_;
  std::size_t settle_at_size_ = 0;
  Time settled_ = TimeRange{}.start;
  Time last_cut_ = TimeRange{}.start;
  Duration kernel_time_{};
  std::vector<double> covered_ns_;  // by column
  std::vector<Column> touched_;
  std::vector<Share> shares_;
};

}  // namespace warpglass
