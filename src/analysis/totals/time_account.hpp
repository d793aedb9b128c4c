#pragma once

#include <array>
#include <optional>

#include "analysis/intervals.hpp"
#include "analysis/vocabulary.hpp"

namespace warpglass {

// The parts of a stretch of one device's time. No moment is in two of them.
struct TimeAccount {
  Duration compute{};
  Duration exposed_communication{};
  Duration exposed_copy{};
  Duration idle{};
  Duration unknown{};  // no work was seen, but it might have been missed

  Duration busy() const { return compute + exposed_communication + exposed_copy; }
  Duration known() const { return busy() + idle; }
  Duration span() const { return known() + unknown; }

  TimeAccount& operator+=(const TimeAccount& other);
  TimeAccount operator-(const TimeAccount& other) const;
};

// Sweeps one device's work, in order of its start, from the first start onwards.
class TimeSweep {
 public:
  explicit TimeSweep(Intervals blind) : blind_(std::move(blind)) {}

  void add(Work work, TimeRange range);
  // Up to a time that no work still to be added starts before.
  const TimeAccount& advance_to(Time time);
  // From the first start to the last end so far; empty before any work.
  const std::optional<TimeRange>& extent() const { return extent_; }

 private:
  Intervals blind_;
  std::optional<TimeRange> extent_;
  Time swept_;
  std::array<Time, 3> covered_until_{};  // by each kind of work
  TimeAccount account_;
};

}  // namespace warpglass
