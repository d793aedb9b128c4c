#pragma once

// How libwarpglass reaches the tracer, whose producer its marks share. The two may be of different releases, so
// members are only added, at the end. No call throws.

#include <cstddef>
#include <cstdint>

namespace warpglass::wire {

struct MarksTable {
  std::size_t size;
  bool (*takes_values)();
  std::uint64_t (*begin_range)(const char* name);
  void (*end_range)(std::uint64_t range);
  void (*mark)(const char* name);
  void (*log)(const char* const* names, const double* values, std::size_t count, std::int64_t time);
  void (*describe_model)(std::uint32_t number, const char* json);
  void (*notice)(const char* text);
};

inline constexpr const char* kMarksEntryPoint = "InitializeInjectionMarks";
using GetMarksTable = const MarksTable*();

}  // namespace warpglass::wire
