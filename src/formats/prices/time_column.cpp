#include "formats/prices/time_column.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "base/decimal.hpp"
#include "base/text.hpp"
#include "formats/prices/date_order.hpp"

namespace warpglass::formats {
namespace {

// What a bare number in a column of times stands for.
enum class Numbering : std::uint8_t { none, year, serial_day, epoch_seconds, epoch_finer, compact };

constexpr double kLeastSerialDay = 3'000;  // 1908; a row's number is usually less
constexpr double kMostSerialDay = 70'000;  // 2091
constexpr double kSerialDayOfEpoch = 25'569;
constexpr double kSecondsInDay = 86'400;
constexpr double kLeastEpochSeconds = 1e8;  // 1973
constexpr double kMostEpochSeconds = 4e9;

std::optional<std::string> bare_number(std::string_view cell) {
  const auto number = WrittenNumber::read(cell);
  if (!number) return std::nullopt;
  // "45,292" is a serial day, since no time is as small as 45.292.
  const DecimalMark doubtful = number->doubtful_mark().value_or(DecimalMark::comma);
  return number->plain(
      number->evident_mark().value_or(doubtful == DecimalMark::comma ? DecimalMark::point : DecimalMark::comma));
}

Numbering numbering_of(std::string_view plain) {
  const double value = std::abs(parse_double(plain).value_or(0));
  if (read_compact_time(plain)) return Numbering::compact;
  if (value >= kFirstYear && value <= kLastYear && plain.size() == 4) return Numbering::year;
  if (value >= kLeastSerialDay && value <= kMostSerialDay) return Numbering::serial_day;
  if (value < kLeastEpochSeconds) return Numbering::none;
  return value <= kMostEpochSeconds ? Numbering::epoch_seconds : Numbering::epoch_finer;
}

// Each row has its own unit, since Binance's files changed from milliseconds to microseconds in 2025.
std::optional<WallTime> epoch_time(const std::string& plain, Numbering numbering) {
  const double size = std::abs(parse_double(plain).value_or(0));
  if (size == 0) return std::nullopt;
  const bool is_seconds = size <= kMostEpochSeconds && (numbering == Numbering::epoch_seconds || size >= 1e9);
  const auto ns = parse_scaled(plain, is_seconds ? 9 : size < 1e14 ? 6 : size < 1e17 ? 3 : 0);
  return ns ? std::optional{wall_time_at(*ns)} : std::nullopt;
}

std::optional<WallTime> numbered_time(std::string_view cell, Numbering numbering) {
  auto plain = bare_number(cell);
  if (!plain || numbering == Numbering::none) return std::nullopt;
  if (numbering >= Numbering::epoch_seconds && numbering != Numbering::compact) {
    const auto time = epoch_time(*plain, numbering);
    return time && is_within_years(*time) ? time : std::nullopt;
  }
  if (numbering == Numbering::serial_day) {
    const double day = parse_double(*plain).value_or(0);
    if (day < 61 || day > kMostSerialDay) return std::nullopt;
    // Spreadsheets write too few digits for parts of a second.
    const WallTime time{std::chrono::seconds{std::llround((day - kSerialDayOfEpoch) * kSecondsInDay)}};
    return is_within_years(time) ? std::optional{time} : std::nullopt;
  }
  if (plain->ends_with(".0")) plain->resize(plain->size() - 2);
  const auto time = read_compact_time(*plain);
  return time ? time->instant(DateOrder::ymd) : std::nullopt;
}

struct TimeCandidate {
  std::size_t column = 0;
  Numbering numbering = Numbering::none;
  bool is_in_words = false;
  bool is_named = false;
  int doubt = 0;
  std::size_t distinct = 0;

  auto rank() const {
    const bool is_main = is_named && doubt < 10;
    return std::tuple{is_main, is_named || is_in_words, numbering != Numbering::serial_day, distinct};
  }
};

// Volumes and prices can be of the size of times, but they do not run one way.
bool runs_one_way(const std::vector<double>& values) {
  std::size_t rises = 0;
  std::size_t falls = 0;
  for (std::size_t at = 1; at < values.size(); ++at) {
    rises += values[at] > values[at - 1] ? 1 : 0;
    falls += values[at] < values[at - 1] ? 1 : 0;
  }
  return 5 * std::min(rises, falls) <= rises + falls;
}

std::optional<TimeCandidate> as_times(const Sheet& sheet, std::size_t column) {
  const ColumnMeaning meaning = sheet.columns[column].meaning;
  TimeCandidate candidate{.column = column,
                          .is_named = meaning.role == PriceRole::date || meaning.role == PriceRole::time,
                          .doubt = meaning.doubt};
  std::array<std::size_t, static_cast<std::size_t>(Numbering::compact) + 1> votes{};
  std::size_t in_words = 0;
  std::vector<double> values;
  std::set<std::string_view> distinct;
  for (const std::uint32_t row : sheet.first_rows()) {
    const std::string_view cell = sheet.grid.cell(row, column);
    distinct.insert(cell);
    if (read_written_time(cell)) {
      ++in_words;
    } else if (const auto plain = bare_number(cell)) {
      ++votes[static_cast<std::size_t>(numbering_of(*plain))];
      values.push_back(parse_double(*plain).value_or(0));
    }
  }
  const auto* most = std::max_element(votes.begin() + 1, votes.end());
  if (*most > 0) candidate.numbering = static_cast<Numbering>(most - votes.begin());
  candidate.is_in_words = in_words > *most;
  candidate.distinct = distinct.size();
  if (candidate.is_in_words)
    return 4 * in_words >= sheet.first_rows().size() || candidate.is_named ? std::optional{candidate} : std::nullopt;
  if (2 * *most < std::max<std::size_t>(values.size(), 1)) return std::nullopt;
  if (candidate.is_named) return candidate;
  const bool may_be_unnamed = (meaning.role == PriceRole::skip || column == 0) && runs_one_way(values);
  // Small numbers pass for dates only where dates are usually put.
  const bool is_small = candidate.numbering <= Numbering::serial_day;
  return may_be_unnamed && (!is_small || column == 0) ? std::optional{candidate} : std::nullopt;
}

// How a column of its own writes the time of day.
enum class ClockForm : std::uint8_t { colons, day_fraction, hhmm, hhmmss };

std::optional<TimeOfDay> clock_in(std::string_view cell, ClockForm form) {
  if (const auto clock = read_time_of_day(cell); clock || form == ClockForm::colons || cell.empty()) return clock;
  if (form == ClockForm::day_fraction) {
    const auto number = WrittenNumber::read(cell);
    const auto part = number ? number->value(number->evident_mark().value_or(DecimalMark::point)) : std::nullopt;
    if (!part || *part < 0 || *part >= 1) return std::nullopt;
    return TimeOfDay{.since_midnight = std::chrono::seconds{std::llround(*part * kSecondsInDay)}};
  }
  // A spreadsheet drops the zeros in front.
  return read_compact_time_of_day(fmt::format("{:0>{}}", cell, form == ClockForm::hhmm ? 4 : 6));
}

std::optional<std::pair<std::size_t, ClockForm>> find_clock(const Sheet& sheet, const TimeCandidate& dates) {
  const auto rows = sheet.first_rows();
  const bool dates_repeat = 2 * dates.distinct <= rows.size();
  for (std::size_t column = 0; column < sheet.columns.size(); ++column) {
    const SheetColumn& named = sheet.columns[column];
    const bool is_named = named.meaning.role == PriceRole::time && named.meaning.doubt < 10;
    const bool is_beside =
        named.meaning.role == PriceRole::skip && (column == dates.column + 1 || column + 1 == dates.column);
    if (column == dates.column || !(is_named || is_beside)) continue;
    const bool may_be_number = is_named || (named.name.empty() && column > dates.column && dates_repeat &&
                                            dates.numbering == Numbering::compact);
    for (const ClockForm form : {ClockForm::colons, ClockForm::day_fraction, ClockForm::hhmm, ClockForm::hhmmss}) {
      const auto read = static_cast<std::size_t>(std::count_if(rows.begin(), rows.end(), [&](std::uint32_t row) {
        return clock_in(sheet.grid.cell(row, column), form).has_value();
      }));
      if (form == ClockForm::colons ? 2 * read >= rows.size() : may_be_number && 10 * read >= 9 * rows.size())
        return std::pair{column, form};
    }
  }
  return std::nullopt;
}

// For a table whose year, month and perhaps day have a column each.
std::optional<WallTime> time_in_parts(const Sheet& sheet, std::uint32_t row, std::size_t year_column) {
  std::string text{sheet.grid.cell(row, year_column)};
  for (const char* part : {"month", "day"}) {
    const auto column = std::find_if(sheet.columns.begin(), sheet.columns.end(),
                                     [&](const SheetColumn& each) { return lowercased(each.name) == part; });
    (text += "-") += column == sheet.columns.end() ? "1" : sheet.grid.cell(row, column - sheet.columns.begin());
  }
  return parse_unambiguous_time(text);
}

Error no_times(const Sheet& sheet) {
  const std::uint32_t row = sheet.rows.front();
  for (std::size_t column = 0; column < sheet.columns.size(); ++column) {
    const PriceRole role = sheet.columns[column].meaning.role;
    if (role != PriceRole::date && role != PriceRole::time) continue;
    return {fmt::format("{} holds no dates: line {} has {}", sheet.describe(column), sheet.grid.line(row),
                        quoted_cell(sheet.grid.cell(row, column))),
            "save the times with their day and year, such as 2024-01-31 09:30:00"};
  }
  return {fmt::format("no column holds dates or times; line {} starts {}", sheet.grid.line(row),
                      quoted_cell(sheet.grid.cell(row, 0))),
          "if one does, name the columns with --columns, such as date,open,high,low,close,volume"};
}

// A spreadsheet saves 1637971200000 as 1.63797E+12, which is as wrong as an hour and a half.
Status check_not_rounded(const Sheet& sheet, const TimeCandidate& dates) {
  const auto rows = sheet.first_rows();
  const std::string_view cell = sheet.grid.cell(rows.front(), dates.column);
  const auto number = WrittenNumber::read(cell);
  if (!number || !number->has_exponent()) return {};
  const auto has_few_digits = [&](std::uint32_t row) {
    return sheet.grid.cell(row, dates.column).find_first_of("eE") <= 7;
  };
  if (10 * dates.distinct > 9 * rows.size() && !std::all_of(rows.begin(), rows.end(), has_few_digits)) return {};
  return Error{
      fmt::format("the times in {} have lost their last digits: line {} has {}", sheet.describe(dates.column),
                  sheet.grid.line(rows.front()), quoted_cell(cell)),
      "a spreadsheet rounded them; use the original file, or format the column as a whole number and save again"};
}

}  // namespace

Result<TimeColumn> read_time_column(const Sheet& sheet, const PriceOptions& options, std::vector<Error>& notes) {
  std::optional<TimeCandidate> dates;
  for (std::size_t column = 0; column < sheet.columns.size(); ++column) {
    const auto candidate = as_times(sheet, column);
    if (candidate && (candidate->is_named || options.columns.empty()) && (!dates || candidate->rank() > dates->rank()))
      dates = candidate;
  }
  if (!dates) return no_times(sheet);
  if (const Status whole = check_not_rounded(sheet, *dates); !whole) return whole.error();

  std::vector<std::optional<WrittenTime>> written;
  written.reserve(sheet.rows.size());
  for (const std::uint32_t row : sheet.rows) written.push_back(read_written_time(sheet.grid.cell(row, dates->column)));
  const auto clock = find_clock(sheet, *dates);
  const auto order = options.date_order ? Result<DateOrder>{*options.date_order}
                                        : infer_date_order({sheet, dates->column, written, clock.has_value()}, notes);
  if (!order) return order.error();

  TimeColumn column{.date = dates->column, .clock = clock ? std::optional{clock->first} : std::nullopt};
  column.times.resize(sheet.rows.size());
  std::optional<std::uint32_t> unknown_zone;
  for (std::size_t at = 0; at < sheet.rows.size(); ++at) {
    const std::uint32_t row = sheet.rows[at];
    auto time = written[at] ? written[at]->instant(*order)
                            : numbered_time(sheet.grid.cell(row, dates->column), dates->numbering);
    if (!written[at] && dates->numbering == Numbering::year) time = time_in_parts(sheet, row, dates->column);
    TimeOfDay of_day = written[at] ? written[at]->clock : TimeOfDay{};
    const bool is_bare_day = time && !of_day.offset && time->time_since_epoch() % std::chrono::days{1} == Duration{};
    if (clock && is_bare_day) {
      const auto own = clock_in(sheet.grid.cell(row, clock->first), clock->second);
      if (!own) continue;
      of_day = *own;
      *time += own->since_midnight - own->offset.value_or(UtcOffset{});
    }
    if (of_day.has_unknown_zone && !unknown_zone) unknown_zone = row;
    column.times[at] = {time, of_day.offset.value_or(UtcOffset{})};
  }
  if (unknown_zone)
    notes.push_back({fmt::format("the zone on line {} has no one offset, so times are taken as they are written",
                                 sheet.grid.line(*unknown_zone))});
  return column;
}

}  // namespace warpglass::formats
