#include "chart/layout/time_ticks.hpp"

#include <chrono>

namespace warpglass::chart {
namespace {

constexpr Moment kSecond = 1'000'000;
constexpr Moment kMinute = 60 * kSecond;
constexpr Moment kHour = 60 * kMinute;
constexpr double kFurthestSeconds = 2e11;  // the calendar's years have 16 bits

// Each divides the next. Weeks follow them, and then the counts of months.
constexpr auto kClockUnits = std::to_array<Moment>(
    {1,          5,           10,           50,           100,     500,         1000,         5000,
     10'000,     50'000,      100'000,      500'000,      kSecond, 5 * kSecond, 15 * kSecond, 30 * kSecond,
     kMinute,    5 * kMinute, 15 * kMinute, 30 * kMinute, kHour,   3 * kHour,   6 * kHour,    12 * kHour,
     kDayMoments});
constexpr auto kMonthUnits = std::to_array({1, 3, 6, 12, 60, 120, 600, 1200, 6000, 12'000});
constexpr int kDayUnit = kClockUnits.size() - 1;
constexpr int kWeekUnit = kDayUnit + 1;
constexpr int kMonthUnit = kWeekUnit + 1;
constexpr int kYearUnit = kMonthUnit + 3;
constexpr int kTimeUnits = kMonthUnit + kMonthUnits.size();

constexpr std::array kMonthNames{"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
constexpr std::array kWeekdayNames{"Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"};

std::int64_t divided_down(std::int64_t value, std::int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

struct Date {
  int year;
  int month;  // from 0
  int day;
};

Date date_of(Moment moment) {
  const std::chrono::year_month_day date{std::chrono::sys_days{std::chrono::days{day_of(moment)}}};
  return {static_cast<int>(date.year()), static_cast<int>(static_cast<unsigned>(date.month())) - 1,
          static_cast<int>(static_cast<unsigned>(date.day()))};
}

// The largest that begins after one moment and by the other, or less than `finest`.
int unit_between(Moment before, Moment moment, int finest) {
  int unit = finest;
  while (unit <= kDayUnit && divided_down(before, kClockUnits[unit]) != divided_down(moment, kClockUnits[unit])) ++unit;
  if (unit <= kDayUnit) return unit - 1;
  const auto months = [](Date date) { return date.year * 12 + date.month; };
  const int month_before = months(date_of(before));
  const int month = months(date_of(moment));
  if (month == month_before) {
    const auto week = [](Moment at) { return divided_down(day_of(at) + 3, 7); };
    return week(before) == week(moment) ? kDayUnit : kWeekUnit;
  }
  for (unit = kMonthUnit + 1; unit < kTimeUnits; ++unit) {
    const int length = kMonthUnits[unit - kMonthUnit];
    if (divided_down(month_before, length) == divided_down(month, length)) break;
  }
  return unit - 1;
}

void add_clock(Label& label, Moment moment, Moment step) {
  const Moment time = moment - day_of(moment) * kDayMoments;
  label.add("{:02}:{:02}", time / kHour, time / kMinute % 60);
  if (step < kMinute) label.add(":{:02}", time / kSecond % 60);
  if (step < 1000) {
    label.add(".{:06}", time % kSecond);
  } else if (step < kSecond) {
    label.add(".{:03}", time % kSecond / 1000);
  }
}

// 0 for times of day, then days, months and years.
int rank_of(int unit) { return unit < kDayUnit ? 0 : unit < kMonthUnit ? 1 : unit < kYearUnit ? 2 : 3; }

// With `anchor`, it also names the next larger unit, which no other tick does.
Label tick_label(Moment moment, int unit, Moment clock_step, bool anchor) {
  const Date date = date_of(moment);
  const char* month = kMonthNames[date.month];
  Label label;
  switch (rank_of(unit)) {
    case 0:
      if (anchor) label.add("{} {} ", date.day, month);
      add_clock(label, moment, clock_step);
      return label;
    case 1:
      label.add("{} {}", date.day, month);
      break;
    case 2:
      label.append(month);
      break;
    default:
      return label.add("{}", date.year);
  }
  return anchor ? label.add(" {}", date.year) : label;
}

}  // namespace

Moment moment_at(double seconds, Duration utc_offset) {
  const double within = std::isnan(seconds) ? 0 : std::clamp(seconds, -kFurthestSeconds, kFurthestSeconds);
  return std::llround(within * kSecond) + utc_offset.count() / 1000;
}

Moment moment_of(const Candle& candle, Duration utc_offset) {
  return divided_down(candle.time_ns, 1000) + utc_offset.count() / 1000;
}

std::int64_t day_of(Moment moment) { return divided_down(moment, kDayMoments); }

Label written_moment(Moment moment, Moment step) {
  const Date date = date_of(moment);
  const std::int64_t day = day_of(moment);
  Label label;
  label.add("{} {} {} {}", kWeekdayNames[day - divided_down(day, 7) * 7], date.day, kMonthNames[date.month], date.year);
  if (step < kDayMoments - kHour) add_clock(label.append("  "), moment, step);
  return label;
}

int TimeTicks::finest_unit(int spacing) const {
  Moment step = kDayMoments;
  for (std::size_t at = 1; at < places_.size(); ++at)
    step = std::min(step, places_[at].moment - places_[at - 1].moment);
  const auto gaps = static_cast<std::int64_t>(places_.size()) - 1;
  const std::int64_t places_apart = spacing * gaps / std::max(1, places_.back().pixel - places_.front().pixel);
  const Moment shortest = step * std::max<std::int64_t>(1, places_apart * 3 / 4);
  const auto unit = (places_apart > 1 ? std::ranges::lower_bound(kClockUnits, shortest)
                                      : std::ranges::upper_bound(kClockUnits, shortest) - 1) -
                    kClockUnits.begin();
  return std::clamp(static_cast<int>(unit), 0, kDayUnit);
}

void TimeTicks::choose_places(int spacing, int finest) {
  candidates_.clear();
  for (std::size_t at = 1; at < places_.size(); ++at) {
    places_[at].unit = unit_between(places_[at - 1].moment, places_[at].moment, finest);
    if (places_[at].unit >= finest) candidates_.push_back(places_[at]);
  }
  const auto has_room = [&](const Place& place) {
    return std::ranges::none_of(chosen_,
                                [&](const Place& other) { return std::abs(other.pixel - place.pixel) < spacing; });
  };
  const int width = places_.back().pixel - places_.front().pixel;
  const auto are_enough = [&](std::size_t ticks) { return static_cast<int>(ticks) * spacing * 3 >= width; };
  for (int unit = kTimeUnits - 1; unit >= finest; --unit) {
    const std::size_t larger = chosen_.size();
    std::size_t offered = 0;
    for (const Place& place : candidates_) {
      if (place.unit != unit) continue;
      ++offered;
      if (has_room(place)) chosen_.push_back(place);
    }
    if (offered < 3 || (chosen_.size() - larger) * 2 > offered) continue;
    // The few of this unit that found room would look arbitrary, so they stay only where there is little else.
    if (are_enough(larger)) chosen_.resize(larger);
    if (are_enough(chosen_.size())) break;
  }
  std::ranges::sort(chosen_, {}, &Place::pixel);
}

void TimeTicks::choose(int spacing, bool exact, std::vector<Tick>& ticks) {
  ticks.clear();
  chosen_.clear();
  if (places_.size() < 2) return;
  candidates_.reserve(places_.size());
  chosen_.reserve(places_.size());
  choose_places(spacing, finest_unit(spacing));
  if (chosen_.empty()) chosen_.push_back({places_[1].pixel, places_[1].moment, finest_unit(0)});
  const int smallest = std::ranges::min(chosen_, {}, &Place::unit).unit;
  const int largest = std::ranges::max(chosen_, {}, &Place::unit).unit;
  const Moment clock_step = kClockUnits[std::clamp(smallest, 0, kDayUnit)];
  // Times of day need a date somewhere, and days and months a year.
  const int top_rank = rank_of(largest);
  const Place* anchor = nullptr;
  if (top_rank == rank_of(smallest) || top_rank == 2) {
    anchor = &*std::ranges::find(chosen_, top_rank, [](const Place& place) { return rank_of(place.unit); });
  }
  for (const Place& place : chosen_) {
    const Moment unit = kClockUnits[std::min(place.unit, kDayUnit)];
    const Moment moment = exact ? place.moment : divided_down(place.moment, unit) * unit;
    ticks.push_back({place.pixel, tick_label(moment, place.unit, clock_step, &place == anchor),
                     rank_of(place.unit) > rank_of(smallest)});
  }
}

}  // namespace warpglass::chart
