#pragma once

// How libwarpglass reaches the tracer, whose producer its marks share. The two may be of different releases, so
// members are only added, at the end. No call throws.

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace warpglass::wire {

// 0 only while beginning a range would do nothing. Programs read it inline.
using RangeFlag = std::atomic<std::uint32_t>;

struct MarksTable {
  std::size_t size;
  bool (*takes_values)();
  // The text stays where it is for good.
  std::uint64_t (*begin_range)(const char* name, std::uint32_t number_of_name);
  void (*end_range)(std::uint64_t range);
  void (*mark)(const char* name);
  void (*log)(const char* const* names, const double* values, std::size_t count, std::int64_t time);
  void (*describe_model)(std::uint32_t number, const char* json);
  void (*notice)(const char* text);
  // The tracer keeps the flag true from then on.
  void (*keep_flag)(RangeFlag* flag);
  // Sends everything to the recorder at this address too. Gives null, or why not.
  const char* (*start_profile)(const char* address);
  // Waits for the work that has been launched, and hangs up on that recorder.
  void (*stop_profile)();
};

inline constexpr const char* kMarksEntryPoint = "InitializeInjectionMarks";
using GetMarksTable = const MarksTable*();

}  // namespace warpglass::wire
