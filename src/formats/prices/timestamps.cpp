#include "formats/prices/timestamps.hpp"

#include <fmt/core.h>

#include "base/decimal.hpp"
#include "base/enum_names.hpp"
#include "base/text.hpp"
#include "formats/prices/calendar_words.hpp"
#include "formats/prices/characters.hpp"

namespace warpglass::formats {
namespace {

namespace chrono = std::chrono;

constexpr std::size_t kLongestTime = 100;

int number_of(std::string_view digits) {
  int number = 0;
  for (const char digit : digits.substr(0, 8)) number = 10 * number + (digit - '0');
  return number;
}

// What is left to read of a cell.
struct TimeText {
  std::string_view rest;

  bool take(char c) {
    const bool is_there = rest.starts_with(c);
    if (is_there) rest.remove_prefix(1);
    return is_there;
  }
  std::string_view take_while(bool (*belongs)(char)) {
    const std::string_view taken = rest.substr(0, std::find_if_not(rest.begin(), rest.end(), belongs) - rest.begin());
    rest.remove_prefix(taken.size());
    return taken;
  }
  std::string_view digits() { return take_while(is_digit); }
  std::string_view word() { return take_while(is_letter); }
  void skip(std::string_view any_of) { rest.remove_prefix(std::min(rest.find_first_not_of(any_of), rest.size())); }
};

std::optional<Duration> since_midnight(int hour, int minute, int second) {
  if (hour > 24 || minute > 59 || second > 60 || (hour == 24 && minute + second > 0)) return std::nullopt;
  return chrono::hours{hour} + chrono::minutes{minute} + chrono::seconds{second};
}

// Gives whether it is after noon.
std::optional<bool> take_half_of_day(TimeText& text) {
  TimeText ahead = text;
  ahead.skip(" -");
  const std::string word = lowercased(ahead.take_while([](char c) { return is_letter(c) || c == '.'; }));
  const bool is_morning = word == "am" || word == "a.m.";
  if (!is_morning && word != "pm" && word != "p.m.") return std::nullopt;
  text = ahead;
  return !is_morning;
}

std::optional<Duration> take_clock(TimeText& text) {
  const std::string_view first = text.digits();
  std::optional<Duration> time;
  bool has_minutes = true;
  if (first.size() > 2) {
    if (const auto compact = read_compact_time_of_day(first)) time = compact->since_midnight;
  } else if (!first.empty()) {
    has_minutes = text.take(':') || text.take('.');
    const std::string_view minute = text.digits();
    const std::string_view second = has_minutes && (text.take(':') || text.take('.')) ? text.digits() : "0";
    if (minute.size() > 2 || minute.empty() == has_minutes || second.empty() || second.size() > 2) return std::nullopt;
    time = since_midnight(number_of(first), number_of(minute), number_of(second));
  }
  if (!time) return std::nullopt;
  if (text.rest.size() > 1 && is_digit(text.rest[1]) && (text.take('.') || text.take(',') || text.take(':')))
    *time += Duration{parse_scaled("0." + std::string(text.digits()), 9).value_or(0)};

  const auto is_after_noon = take_half_of_day(text);
  if (!is_after_noon) return has_minutes ? time : std::nullopt;
  constexpr chrono::hours kHalf{12};
  if (*time >= kHalf + chrono::hours{1}) return *is_after_noon ? time : std::nullopt;
  return *time % kHalf + (*is_after_noon ? kHalf : chrono::hours{0});
}

bool take_zone(TimeText& text, TimeOfDay& clock) {
  text.skip(" ");
  if (const std::string_view name = text.word(); !name.empty()) {
    clock.offset = offset_of_zone(name);
    const bool is_place = text.take('/');
    if (is_place) text.take_while([](char c) { return is_letter(c) || c == '/' || c == '_'; });
    clock.has_unknown_zone = !clock.offset && name != "Uhr";
    if (clock.has_unknown_zone && !is_place && !std::all_of(name.begin(), name.end(), is_capital)) return false;
    text.skip(" ");
  }
  const bool is_west = text.take('-');
  if (is_west || text.take('+')) {
    const std::string_view digits = text.digits();
    const bool is_joined = digits.size() > 2;
    const int hours = is_joined ? number_of(digits) / 100 : number_of(digits);
    const int minutes = is_joined ? number_of(digits) % 100 : text.take(':') ? number_of(text.digits()) : 0;
    if (digits.empty() || hours > 14 || minutes > 59) return false;
    clock.offset = UtcOffset{(is_west ? -1 : 1) * (60 * hours + minutes)};
    text.skip(" ");
    // The zone's name may follow: "+0000 UTC", "GMT+0100 (Central European Time)", "+01:00[Europe/Paris]".
    text.word();
    if (text.take('(') || text.take('[')) text.rest = {};
  }
  return true;
}

std::optional<TimeOfDay> take_time_of_day(TimeText& text) {
  const auto time = take_clock(text);
  TimeOfDay clock{.since_midnight = time.value_or(Duration{})};
  return time && take_zone(text, clock) ? std::optional{clock} : std::nullopt;
}

// Prices are never from the far future.
int year_of_two_digits(int year) {
  static const int next_year =
      static_cast<int>(chrono::year_month_day{chrono::floor<chrono::days>(chrono::system_clock::now())}.year()) + 1;
  return 2000 + year > next_year ? 1900 + year : 2000 + year;
}

struct DateParts {
  std::array<std::string_view, 3> numbers;
  std::size_t count = 0;
  int named_month = 0;
  bool is_month_first = false;

  bool is_whole() const { return count + (named_month != 0 ? 1 : 0) >= 3 || numbers[0].size() == 8; }
};

WrittenTime evident_date(int year, int month, int day) {
  return {.fields = {static_cast<std::int16_t>(year), static_cast<std::int16_t>(month), static_cast<std::int16_t>(day)},
          .order = DateOrder::ymd};
}

std::optional<WrittenTime> date_with_named_month(const DateParts& parts) {
  const auto is_year = [](std::string_view digits) { return digits.size() == 4 || digits.size() == 2; };
  const std::string_view first = parts.numbers[0];
  const std::string_view second = parts.numbers[1];
  if (parts.count == 1) {
    const bool is_month_of_year = first.size() == 4 || (first.size() == 2 && parts.is_month_first);
    return is_month_of_year ? std::optional{evident_date(number_of(first), parts.named_month, 1)} : std::nullopt;
  }
  if (parts.count != 2) return std::nullopt;
  if (first.size() == 4 && second.size() <= 2)
    return evident_date(number_of(first), parts.named_month, number_of(second));
  if (first.size() > 2 || !is_year(second)) return std::nullopt;
  return evident_date(number_of(second), parts.named_month, number_of(first));
}

std::optional<WrittenTime> date_of(const DateParts& parts, std::string_view text, bool has_clock) {
  if (parts.named_month != 0) return date_with_named_month(parts);
  const auto& [first, second, third] = parts.numbers;
  // On its own it is a bare number, whose meaning depends on its column.
  if (parts.count == 1) return first.size() == 8 && has_clock ? read_compact_time(first) : std::nullopt;
  if (parts.count == 2) {
    if (text.find_first_of(".,' ") != std::string_view::npos) return std::nullopt;
    if (first.size() == 4 && second.size() <= 2) return evident_date(number_of(first), number_of(second), 1);
    if (second.size() == 4 && first.size() <= 2) return evident_date(number_of(second), number_of(first), 1);
  }
  if (parts.count != 3 || second.size() > 2) return std::nullopt;
  WrittenTime date = evident_date(number_of(first), number_of(second), number_of(third));
  if (first.size() == 4) return third.size() <= 2 ? std::optional{date} : std::nullopt;
  if (first.size() > 2 || (third.size() != 4 && third.size() != 2)) return std::nullopt;
  date.order.reset();
  date.may_start_with_year = first.size() == 2 && third.size() == 2;
  date.is_dotted = *(first.data() + first.size()) == '.';
  return date;
}

bool add_word(std::string_view word, DateParts& parts) {
  const int month = month_named(word);
  if (month == 0) return is_filler_in_date(word);
  // The later wins, since "mar" is also Tuesday.
  parts.named_month = month;
  parts.is_month_first = parts.count == 0;
  return true;
}

}  // namespace

Result<DateOrder> parse_date_order(std::string_view text) {
  if (const auto order = enum_named<DateOrder>(lowercased(text))) return *order;
  return Error{"'" + printable(text) + "' is not an order of day, month and year", "give dmy, mdy or ymd"};
}

std::optional<WallTime> WrittenTime::instant(DateOrder unless_evident) const {
  const DateOrder used = order.value_or(unless_evident);
  const int written_year = fields[used == DateOrder::ymd ? 0 : 2];
  const int year = written_year < 100 ? year_of_two_digits(written_year) : written_year;
  const int month = fields[used == DateOrder::mdy ? 0 : 1];
  const int day = fields[used == DateOrder::ymd ? 2 : used == DateOrder::dmy ? 0 : 1];
  if (year < kFirstYear || year > kLastYear || month > 12 || day > 31) return std::nullopt;
  const chrono::year_month_day date = chrono::year{year} / month / day;
  if (!date.ok()) return std::nullopt;
  return WallTime{chrono::sys_days{date}.time_since_epoch() + clock.since_midnight -
                  clock.offset.value_or(UtcOffset{})};
}

std::optional<WrittenTime> read_written_time(std::string_view cell) {
  if (cell.size() > kLongestTime) return std::nullopt;
  std::string storage;
  const std::string_view whole = with_plain_characters(cell, storage);
  if (whole.empty() || contains("-.,/", whole.substr(0, 1)) || whole.back() == ',') return std::nullopt;
  TimeText text{whole};
  DateParts parts;
  std::optional<TimeOfDay> clock;
  while (!text.rest.empty()) {
    TimeText ahead = text;
    const std::string_view digits = ahead.digits();
    if (digits.empty()) {
      const std::string_view word = text.word();
      if (word.empty() || !add_word(word, parts)) return std::nullopt;
    } else if (parts.is_whole() || ahead.rest.starts_with(':')) {
      // Else "20240102.5" and "2024-01-02,10.25" would read as times.
      const bool follows_mark = digits.data() > whole.data() && contains(".,", {digits.data() - 1, 1});
      if (clock || follows_mark) return std::nullopt;
      clock = take_time_of_day(text);
      if (!clock) return std::nullopt;
    } else {
      if (digits.size() > 4 && digits.size() != 8) return std::nullopt;
      parts.numbers[parts.count++] = digits;
      text = ahead;
      const bool is_in_number = text.rest.size() > 1 && text.rest[0] == ',' && is_digit(text.rest[1]);
      if (is_in_number && parts.named_month == 0) return std::nullopt;
    }
    text.skip(" -./,_'");
  }
  auto time = date_of(parts, whole, clock.has_value());
  if (time && clock) time->clock = *clock;
  return time;
}

std::optional<TimeOfDay> read_time_of_day(std::string_view cell) {
  std::string storage;
  TimeText text{with_plain_characters(cell, storage)};
  if (cell.size() > kLongestTime || text.rest.find_first_of(":Mm") == std::string_view::npos) return std::nullopt;
  const auto clock = take_time_of_day(text);
  return text.rest.empty() ? clock : std::nullopt;
}

std::optional<TimeOfDay> read_compact_time_of_day(std::string_view digits) {
  if ((digits.size() != 4 && digits.size() != 6) || !std::all_of(digits.begin(), digits.end(), is_digit))
    return std::nullopt;
  const auto time =
      since_midnight(number_of(digits.substr(0, 2)), number_of(digits.substr(2, 2)), number_of(digits.substr(4)));
  return time ? std::optional{TimeOfDay{.since_midnight = *time}} : std::nullopt;
}

std::optional<WrittenTime> read_compact_time(std::string_view digits) {
  if (digits.size() < 8 || !std::all_of(digits.begin(), digits.end(), is_digit)) return std::nullopt;
  const auto clock = digits.size() == 8 ? TimeOfDay{} : read_compact_time_of_day(digits.substr(8));
  WrittenTime time =
      evident_date(number_of(digits.substr(0, 4)), number_of(digits.substr(4, 2)), number_of(digits.substr(6, 2)));
  if (!clock || !time.instant(DateOrder::ymd)) return std::nullopt;
  time.clock = *clock;
  return time;
}

std::optional<WallTime> parse_unambiguous_time(std::string_view text) {
  auto time = read_written_time(text);
  if (!time) time = read_compact_time(text);
  return time && time->order ? time->instant(*time->order) : std::nullopt;
}

bool is_within_years(WallTime time) {
  const auto start_of = [](int year) { return chrono::sys_days{chrono::year{year} / 1 / 1}.time_since_epoch(); };
  return time.time_since_epoch() >= start_of(kFirstYear) && time.time_since_epoch() < start_of(kLastYear + 1);
}

std::string iso_8601(WallTime time, UtcOffset offset) {
  const Duration local = time.time_since_epoch() + offset;
  const auto days = chrono::floor<chrono::days>(local);
  const chrono::year_month_day date{chrono::sys_days{days}};
  const chrono::hh_mm_ss<Duration> clock{local - days};
  std::string text = fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}", static_cast<int>(date.year()),
                                 static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                                 clock.hours().count(), clock.minutes().count(), clock.seconds().count());
  if (clock.subseconds() != Duration{}) {
    text += fmt::format(".{:09}", clock.subseconds().count());
    while (text.ends_with("000")) text.resize(text.size() - 3);
  }
  const int minutes = std::abs(offset.count());
  return minutes == 0
             ? text + "Z"
             : fmt::format("{}{}{:02}:{:02}", text, offset.count() < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

}  // namespace warpglass::formats
