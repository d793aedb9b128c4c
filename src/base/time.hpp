#pragma once

#include <chrono>
#include <cstdint>

namespace warpglass {

using Duration = std::chrono::nanoseconds;

// The clock of a recording: CLOCK_MONOTONIC for a live one, the file's own for an imported one.
struct RecordingClock {};
using Time = std::chrono::time_point<RecordingClock, Duration>;

// CLOCK_REALTIME, which can jump.
struct UnixClock {};
using WallTime = std::chrono::time_point<UnixClock, Duration>;

// Times and durations from outside must lie within this, about 95 years, so that sums and differences cannot overflow.
inline constexpr std::int64_t kMaxNanoseconds = 3'000'000'000'000'000'000;

Time now();
WallTime wall_now();

constexpr Time time_at(std::int64_t ns) { return Time{Duration{ns}}; }
constexpr WallTime wall_time_at(std::int64_t ns) { return WallTime{Duration{ns}}; }

template <class Clock>
constexpr std::int64_t nanoseconds(std::chrono::time_point<Clock, Duration> time) {
  return time.time_since_epoch().count();
}

constexpr double seconds(Duration duration) { return static_cast<double>(duration.count()) * 1e-9; }

// 0 when the whole is empty.
constexpr double fraction(Duration part, Duration whole) {
  return whole.count() == 0 ? 0 : static_cast<double>(part.count()) / static_cast<double>(whole.count());
}

// Half-open. The default holds every time that a recording can.
struct TimeRange {
  Time start = time_at(-kMaxNanoseconds);
  Time end = time_at(2 * kMaxNanoseconds);

  constexpr Duration length() const { return end - start; }
  // An instant counts as touching the range that it lies in.
  constexpr bool touches(Time first, Time last) const { return first < end && (last > start || first >= start); }
  bool operator==(const TimeRange&) const = default;
};

}  // namespace warpglass
