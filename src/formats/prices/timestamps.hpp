#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "base/time.hpp"

namespace warpglass::formats {

// Two times within these years differ by less than a Duration can hold.
inline constexpr int kFirstYear = 1800;
inline constexpr int kLastYear = 2090;

enum class DateOrder : std::uint8_t { mdy, dmy, ymd };
constexpr auto enum_names(DateOrder) { return std::to_array<std::string_view>({"mdy", "dmy", "ymd"}); }
Result<DateOrder> parse_date_order(std::string_view text);

using UtcOffset = std::chrono::duration<std::int16_t, std::ratio<60>>;

struct TimeOfDay {
  Duration since_midnight{};
  std::optional<UtcOffset> offset;
  bool has_unknown_zone = false;
};

// A cell such as "3/4/24 9:30 AM", before it is known which of its numbers is the day.
struct WrittenTime {
  std::array<std::int16_t, 3> fields{};
  // Set when the cell itself shows it.
  std::optional<DateOrder> order;
  bool may_start_with_year = false;
  bool is_dotted = false;
  TimeOfDay clock;

  // Empty when there is no such day. A time with no zone is taken as UTC.
  std::optional<WallTime> instant(DateOrder unless_evident) const;
};

// Dates in digits or with a month's name, with or without a time and a zone. A bare number is not among them.
std::optional<WrittenTime> read_written_time(std::string_view cell);
// "9:30", "09:30:00.250", "4 PM" or "09:30:00-05:00".
std::optional<TimeOfDay> read_time_of_day(std::string_view cell);
// "20240131", "202401310930" or "20240131093000".
std::optional<WrittenTime> read_compact_time(std::string_view digits);
// "0930" or "093000".
std::optional<TimeOfDay> read_compact_time_of_day(std::string_view digits);

// ISO 8601, or any other form that can be read in only one way.
std::optional<WallTime> parse_unambiguous_time(std::string_view text);
bool is_within_years(WallTime time);
// "2024-01-31T09:30:00Z", with as many decimals as it needs.
std::string iso_8601(WallTime time, UtcOffset offset = {});

}  // namespace warpglass::formats
