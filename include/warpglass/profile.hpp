#pragma once

// A program's profiles of itself, and the statistics of ranges and counters. profile.h describes each field.

#include "warpglass/marks.hpp"
#include "warpglass/profile.h"
#include "warpglass/recording.hpp"

namespace warpglass {
inline namespace v1 {

struct ProfileOptions {
  std::string path;
  int counter_rate_hz = 1000;  // 0 for none
  int stack_rate_hz = 100;     // likewise
};

// Records from its construction on. One that is destroyed without `stop` keeps nothing but the file at its path.
class Profile {
 public:
  explicit Profile(const ProfileOptions& options = {}) {
    auto given = detail::default_options<warpglass_profile_options>();
    given.path = detail::or_null(options.path);
    given.counter_rate_hz = options.counter_rate_hz == 0 ? -1 : options.counter_rate_hz;
    given.stack_rate_hz = options.stack_rate_hz == 0 ? -1 : options.stack_rate_hz;
    profile_ =
        detail::made_by<warpglass_profile, abandon>([&](auto** made) { return warpglass_profile_start(&given, made); });
  }

  // Once only.
  Recording stop() {
    warpglass_recording* recording = nullptr;
    detail::check(warpglass_profile_stop(profile_.release(), &recording));
    return Recording(recording);
  }

 private:
  static void abandon(warpglass_profile* profile) { warpglass_profile_stop(profile, nullptr); }

  detail::Owned<warpglass_profile, abandon> profile_;
};

struct RangeStatistics {
  std::string name;
  std::string path;
  std::int64_t depth = 0;
  std::int64_t count = 0;
  std::chrono::nanoseconds total{};
  std::chrono::nanoseconds self{};
  std::chrono::nanoseconds device{};
  std::chrono::nanoseconds mean{};
  std::chrono::nanoseconds min{};
  std::chrono::nanoseconds median{};
  std::chrono::nanoseconds p95{};
  std::chrono::nanoseconds p99{};
  std::chrono::nanoseconds max{};
};

struct CounterStatistics {
  std::string name;
  std::int64_t count = 0;
  double total = 0;
  double mean = 0;
  double min = 0;
  double median = 0;
  double p95 = 0;
  double p99 = 0;
  double max = 0;
  double last = 0;
};

class Statistics {
 public:
  explicit Statistics(const Recording& recording) {
    const auto found = detail::made_by<warpglass_statistics, warpglass_statistics_free>(
        [&](auto** made) { return warpglass_recording_statistics(recording.handle(), made); });
    using Ns = std::chrono::nanoseconds;
    for (const auto* of : View(found->ranges, found->range_count)) {
      ranges_.push_back({of->name, of->path, of->depth, of->count, Ns(of->total_ns), Ns(of->self_ns), Ns(of->device_ns),
                         Ns(of->mean_ns), Ns(of->min_ns), Ns(of->median_ns), Ns(of->p95_ns), Ns(of->p99_ns),
                         Ns(of->max_ns)});
    }
    for (const auto* of : View(found->counters, found->counter_count)) {
      counters_.push_back(
          {of->name, of->count, of->total, of->mean, of->min, of->median, of->p95, of->p99, of->max, of->last});
    }
  }

  const std::vector<RangeStatistics>& ranges() const { return ranges_; }
  const std::vector<CounterStatistics>& counters() const { return counters_; }

  // Each throws when there is none.
  const RangeStatistics& range(std::string_view path) const {
    for (const RangeStatistics& each : ranges_) {
      if (each.path == path) return each;
    }
    throw Error(WARPGLASS_BAD_INPUT, "the recording has no range at the path " + std::string(path));
  }
  const CounterStatistics& counter(std::string_view name) const {
    for (const CounterStatistics& each : counters_) {
      if (each.name == name) return each;
    }
    throw Error(WARPGLASS_BAD_INPUT, "the recording has no counter named " + std::string(name));
  }

 private:
  std::vector<RangeStatistics> ranges_;
  std::vector<CounterStatistics> counters_;
};

}  // namespace v1
}  // namespace warpglass
