#include "formats/prices/date_order.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/enum_names.hpp"

namespace warpglass::formats {
namespace {

// How many times better a reading must be, by some measure, to rule out another.
constexpr double kClearlyBetter = 8;

// The open dates of a table, read in one order.
struct DateReading {
  DateOrder order{};
  std::size_t valid = 0;
  std::vector<std::int64_t> days;  // in the rows' order, without immediate repeats

  bool runs_one_way() const {
    return std::is_sorted(days.begin(), days.end()) || std::is_sorted(days.rbegin(), days.rend());
  }
  double span() const {
    const auto [first, last] = std::minmax_element(days.begin(), days.end());
    return days.empty() ? 0 : static_cast<double>(*last - *first + 1);
  }
  // The longest step over the shortest.
  double unevenness() const {
    std::vector<std::int64_t> steps;
    for (std::size_t at = 1; at < days.size(); ++at) steps.push_back(std::abs(days[at] - days[at - 1]));
    const auto [least, most] = std::minmax_element(steps.begin(), steps.end());
    return steps.empty() ? 1 : static_cast<double>(*most) / static_cast<double>(*least);
  }
};

bool is_open_date(const std::optional<WrittenTime>& time) { return time && !time->order; }

DateReading read_dates(const WrittenDates& dates, DateOrder order) {
  DateReading reading{order};
  for (const auto& time : dates.times) {
    if (!is_open_date(time) || (order == DateOrder::ymd && !time->may_start_with_year)) continue;
    const auto midnight = WrittenTime{.fields = time->fields}.instant(order);
    if (!midnight) continue;
    ++reading.valid;
    const std::int64_t day = std::chrono::floor<std::chrono::days>(midnight->time_since_epoch()).count();
    if (reading.days.empty() || reading.days.back() != day) reading.days.push_back(day);
  }
  return reading;
}

template <class Cost>
void keep_cheapest(std::vector<DateReading>& readings, double within, Cost cost) {
  double least = cost(readings.front());
  for (const DateReading& reading : readings) least = std::min(least, cost(reading));
  std::erase_if(readings, [&](const DateReading& reading) { return cost(reading) > within * least; });
}

template <class Test>
std::string example_where(const WrittenDates& dates, Test test) {
  const auto found = std::find_if(dates.times.begin(), dates.times.end(),
                                  [&](const auto& time) { return is_open_date(time) && test(*time); });
  if (found == dates.times.end()) return {};
  const std::uint32_t row = dates.sheet.rows[found - dates.times.begin()];
  return fmt::format("{} on line {}", quoted_cell(dates.sheet.grid.cell(row, dates.column)),
                     dates.sheet.grid.line(row));
}

// A stray date in the other order is a bad row. Many of them leave every date below the 13th in doubt.
Status check_one_order(const WrittenDates& dates) {
  const auto only = [](DateOrder order, DateOrder other) {
    return [=](const WrittenTime& time) { return time.instant(order) && !time.instant(other); };
  };
  const auto count = [&](auto test) {
    return std::count_if(dates.times.begin(), dates.times.end(),
                         [&](const auto& time) { return is_open_date(time) && test(*time); });
  };
  const auto month_first = only(DateOrder::mdy, DateOrder::dmy);
  const auto day_first = only(DateOrder::dmy, DateOrder::mdy);
  const auto [fewer, more] = std::minmax({count(month_first), count(day_first)});
  if (fewer == 0 || 4 * fewer < more) return {};
  return Error{fmt::format("the dates are in two orders: {} has the month first, and {} the day",
                           example_where(dates, month_first), example_where(dates, day_first)),
               "write them all in one order, or keep those of one with --date-order mdy or --date-order dmy"};
}

bool has_times_of_day(const WrittenDates& dates, const DateReading& reading) {
  const bool has_clock = dates.has_clock_column ||
                         std::any_of(dates.times.begin(), dates.times.end(),
                                     [](const auto& time) { return time && time->clock.since_midnight != Duration{}; });
  return has_clock && reading.valid > reading.days.size();
}

}  // namespace

Result<DateOrder> infer_date_order(const WrittenDates& dates, std::vector<Error>& notes) {
  const auto first = std::find_if(dates.times.begin(), dates.times.end(), is_open_date);
  if (first == dates.times.end()) return DateOrder::ymd;
  std::vector readings{read_dates(dates, DateOrder::dmy), read_dates(dates, DateOrder::mdy),
                       read_dates(dates, DateOrder::ymd)};
  const std::size_t most_valid = std::max({readings[0].valid, readings[1].valid, readings[2].valid});
  std::erase_if(readings, [&](const DateReading& reading) { return reading.valid < most_valid; });
  // Two digits in front are rarely a year.
  if (readings.size() > 1 && readings.back().order == DateOrder::ymd &&
      readings.back().span() >= readings.front().span())
    readings.pop_back();
  if (readings.back().order != DateOrder::ymd) {
    if (const Status one = check_one_order(dates); !one) return one.error();
  }
  // Where dates are written with dots, the month is never first.
  if (readings.size() > 1 && (*first)->is_dotted)
    std::erase_if(readings, [](const DateReading& reading) { return reading.order == DateOrder::mdy; });
  const auto agrees = [&](const DateReading& reading) { return reading.days == readings.front().days; };
  if (std::all_of(readings.begin(), readings.end(), agrees)) return readings.front().order;

  keep_cheapest(readings, 1, [](const DateReading& reading) { return reading.runs_one_way() ? 0.0 : 1.0; });
  if (readings.front().runs_one_way())
    keep_cheapest(readings, kClearlyBetter, [](const DateReading& reading) { return reading.unevenness(); });
  // Nobody keeps the minutes of one day in each month, or one day of each year.
  if (has_times_of_day(dates, readings.front()) || readings.back().order == DateOrder::ymd)
    keep_cheapest(readings, kClearlyBetter, [](const DateReading& reading) { return reading.span(); });

  const std::string example = example_where(dates, [](const WrittenTime& time) {
    return time.instant(DateOrder::mdy) != time.instant(DateOrder::dmy) || time.may_start_with_year;
  });
  if (readings.size() > 1) {
    return Error{
        fmt::format("the dates are ambiguous: nothing shows whether {} has the day or the month first", example),
        "add --date-order dmy for the day first, or --date-order mdy for the month first"};
  }
  notes.push_back({fmt::format("dates such as {} are read as {}, going by the rows' order and spacing", example,
                               name_of(readings.front().order)),
                   "if that is wrong, add --date-order"});
  return readings.front().order;
}

}  // namespace warpglass::formats
