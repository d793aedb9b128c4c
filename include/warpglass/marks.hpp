#pragma once

// What a program adds to its own timeline. None of it throws, and -lwarpglass-marks is enough for it.

#include <string>
#include <utility>

#include "warpglass/warpglass.h"

namespace warpglass {
inline namespace v1 {

// Making one looks its text up under a lock, so keep those that are used often.
class Name {
 public:
  Name(const char* text) noexcept : name_(warpglass_name_of(text)) {}
  Name(const std::string& text) noexcept : Name(text.c_str()) {}

  warpglass_name handle() const noexcept { return name_; }

 private:
  warpglass_name name_;
};

// Names this thread's time, until it ends or is destroyed.
class Range {
 public:
  [[nodiscard]] explicit Range(Name name) noexcept : range_(warpglass_range_begin(name.handle())) {}
  Range(Range&& other) noexcept : range_(std::exchange(other.range_, 0)) {}
  Range& operator=(Range other) noexcept {
    std::swap(range_, other.range_);
    return *this;
  }
  ~Range() { end(); }

  void end() noexcept { warpglass_range_end(std::exchange(range_, 0)); }

 private:
  warpglass_range range_;
};

inline void mark(Name name) noexcept { warpglass_mark(name.handle()); }

// One reading of a counter.
inline void log(Name name, double value) noexcept {
  const warpglass_name handle = name.handle();
  warpglass_log(&handle, &value, 1, 0);
}

// Work that serves only `log` can be skipped when not.
inline bool is_recorded() noexcept { return warpglass_is_recorded() != 0; }

}  // namespace v1
}  // namespace warpglass

// A range to the end of the scope, whose name is a literal and is looked up once.
#define WARPGLASS_RANGE(literal)                                                \
  const ::warpglass::Range WARPGLASS_JOINED(warpglass_range_at_, __LINE__)([] { \
    static const ::warpglass::Name warpglass_kept_name("" literal);             \
    return warpglass_kept_name;                                                 \
  }())
#define WARPGLASS_JOINED(left, right) WARPGLASS_JOINED_AS_GIVEN(left, right)
#define WARPGLASS_JOINED_AS_GIVEN(left, right) left##right
