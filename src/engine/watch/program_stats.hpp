#pragma once

#include <array>
#include <map>
#include <string>

#include "base/time.hpp"

namespace warpglass {

// Upper bounds, from 1 us to 10 s.
inline constexpr auto kKernelTimeBounds = std::to_array<Duration>(
    {Duration{1'000}, Duration{10'000}, Duration{100'000}, Duration{1'000'000}, Duration{10'000'000},
     Duration{100'000'000}, Duration{1'000'000'000}, Duration{10'000'000'000}});

struct KernelTimes {
  std::array<std::int64_t, kKernelTimeBounds.size() + 1> counts{};  // of each bucket alone
  Duration total{};
  Time last_seen;

  void add(Duration duration, Time time);
};

struct CallFailures {
  std::int64_t count = 0;
  Time last_seen;
};

// What traced programs have done, under a bounded number of names. Those that find no place are counted as `kOther`.
struct ProgramStats {
  static constexpr std::size_t kMostKernels = 200;
  static constexpr std::size_t kMostFailures = 100;
  static constexpr std::size_t kLongestName = 200;
  static constexpr Duration kKeptUnused = std::chrono::hours{1};
  static constexpr const char* kOther = "(other)";

  struct Key {
    std::string program;
    std::string name;  // of the kernel or the call
    std::int32_t code = 0;

    bool operator<(const Key& other) const {
      return std::tie(program, name, code) < std::tie(other.program, other.name, other.code);
    }
  };

  KernelTimes& times_of(std::string_view command, std::string_view kernel);
  void add_failure(std::string_view command, std::string_view call, std::int32_t code, Time time);
  // Frees the places of names that have not been seen for a while.
  void forget_unused(Time time);

  std::map<Key, KernelTimes> kernels;
  std::map<Key, CallFailures> failures;
  std::size_t processes = 0;  // that are connected
  Duration traced{};          // for how long tracing was on, with some connected
  std::int64_t dropped_events = 0;
};

// "train" for "python -u train.py --key SECRET": fit to show to those who may not see the arguments.
std::string program_of(std::string_view command);

}  // namespace warpglass
