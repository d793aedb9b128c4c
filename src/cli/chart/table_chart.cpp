#include "cli/chart/table_chart.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "market/intervals.hpp"

namespace warpglass::cli {
namespace {

using formats::UtcOffset;

std::int64_t offset_ns(UtcOffset offset) { return Duration{offset}.count(); }

// The commonest step, as traders name it. Empty when there is no pattern.
std::string usual_step(std::span<const PriceCandle> candles) {
  std::vector<std::int64_t> steps;
  for (std::size_t at = 1; at < candles.size(); ++at) steps.push_back(candles[at].time_ns - candles[at - 1].time_ns);
  if (steps.empty()) return {};
  const auto middle = steps.begin() + std::ssize(steps) / 2;
  std::nth_element(steps.begin(), middle, steps.end());
  const Duration step{*middle};
  if (step >= std::chrono::days{28} && step <= std::chrono::days{31}) return "monthly";
  return 2 * std::count(steps.begin(), steps.end(), *middle) > std::ssize(steps) ? market::interval_name(step) : "";
}

struct RangeEdge {
  std::int64_t time_ns = 0;
  bool has_zone = false;
};

// As an end, a year, a month or a day stands for its last moment.
Result<RangeEdge> parse_edge(const std::string& text, bool is_end) {
  namespace chrono = std::chrono;
  const bool is_year = text.size() == 4;
  const auto written = formats::read_written_time(is_year ? text + "-01" : text);
  const auto time = formats::parse_unambiguous_time(is_year ? text + "-01" : text);
  if (!time)
    return Error{fmt::format("'{}' is not a date", printable(text)),
                 "write it like 2024, 2024-01, 2024-01-31 or 2024-01-31T09:30"};
  RangeEdge edge{nanoseconds(*time), written && written->clock.offset};
  if (!is_end || contains(text, ":")) return edge;
  const chrono::sys_days day{chrono::floor<chrono::days>(time->time_since_epoch())};
  const bool is_month = text.size() == 7;
  const chrono::sys_days next = is_year || is_month
                                    ? chrono::sys_days{chrono::year_month_day{day} + chrono::months{is_year ? 12 : 1}}
                                    : day + chrono::days{1};
  edge.time_ns = Duration{next.time_since_epoch()}.count() - 1;
  return edge;
}

}  // namespace

// Each row keeps the clock that it was written in, so that a market opens at 09:30 in winter and in summer.
void TableChart::move_to_labels_clock(std::optional<UtcOffset> offset) {
  const auto move_by = [&](std::optional<UtcOffset> fixed) {
    drawn_ = table_.candles;
    for (std::size_t at = 0; at < drawn_.size(); ++at)
      drawn_[at].time_ns += offset_ns(fixed.value_or(table_.offsets[at]));
  };
  move_by(offset);
  // A market that is open when the clocks go back has an hour twice.
  const auto goes_back = [](const PriceCandle& a, const PriceCandle& b) { return b.time_ns <= a.time_ns; };
  if (std::adjacent_find(drawn_.begin(), drawn_.end(), goes_back) != drawn_.end()) move_by(table_.offsets.back());
}

void TableChart::take_merged(std::vector<PriceCandle> merged) {
  std::vector<PriceCandle> candles = merged;
  std::vector<UtcOffset> offsets;
  std::size_t first = 0;
  for (PriceCandle& candle : candles) {
    while (drawn_[first].time_ns < candle.time_ns) ++first;
    const Duration offset{drawn_[first].time_ns - table_.candles[first].time_ns};
    candle.time_ns -= offset.count();
    offsets.push_back(std::chrono::duration_cast<UtcOffset>(offset));
  }
  drawn_ = std::move(merged);
  table_.candles = std::move(candles);
  table_.offsets = std::move(offsets);
}

std::string TableChart::merge(const ChartRequest& request) {
  if (const int months = request.months.value_or(0); months > 0) {
    take_merged(market::merged_by_months(drawn_, months));
    return months % 12 == 0 ? fmt::format("{}y", months / 12) : fmt::format("{}mo", months);
  }
  if (!request.interval) return usual_step(drawn_);
  const auto is_within = [&](const PriceCandle& a, const PriceCandle& b) {
    return b.time_ns - a.time_ns <= request.interval->count();
  };
  if (drawn_.size() > 1 && std::adjacent_find(drawn_.begin(), drawn_.end(), is_within) == drawn_.end()) {
    table_.notes.push_back({"its rows are further apart than --interval, so they are drawn as they are"});
    return usual_step(drawn_);
  }
  take_merged(market::merged_candles(drawn_, *request.interval));
  return market::interval_name(*request.interval);
}

Status TableChart::check_prices(const ChartRequest& request) {
  double lowest = 1;
  double highest = 1;
  for (const PriceCandle& candle : std::span{drawn_}.subspan(first_)) {
    lowest = std::min({lowest, candle.open, candle.high, candle.low, candle.close});
    highest = std::max({highest, candle.open, candle.high, candle.low, candle.close});
  }
  if (request.log && lowest <= 0)
    return Error{fmt::format("a log axis cannot show its price of {}", lowest), "leave out --log, or choose a range"};
  if (std::max(highest, -lowest) > chart::kLargestValue)
    table_.notes.push_back({fmt::format("prices beyond {} cannot be drawn", chart::kLargestValue)});
  return {};
}

Status TableChart::choose_range(const ChartRequest& request) {
  end_ = drawn_.size();
  for (const bool is_end : {false, true}) {
    const std::string& text = is_end ? request.to : request.from;
    if (text.empty()) continue;
    const auto edge = parse_edge(text, is_end);
    if (!edge) return edge.error().while_doing(is_end ? "--to" : "--from");
    const std::vector<PriceCandle>& candles = edge->has_zone ? table_.candles : drawn_;
    const auto is_before = [&](const PriceCandle& candle) { return candle.time_ns < edge->time_ns + (is_end ? 1 : 0); };
    (is_end ? end_ : first_) =
        static_cast<std::size_t>(std::partition_point(candles.begin(), candles.end(), is_before) - candles.begin());
  }
  if (first_ >= end_ && !drawn_.empty()) {
    const auto time_of = [&](std::size_t at) {
      return formats::iso_8601(wall_time_at(table_.candles[at].time_ns), table_.offsets[at]);
    };
    return Error{
        fmt::format("no candle is in that range; they go from {} to {}", time_of(0), time_of(drawn_.size() - 1))};
  }
  if (request.last) first_ = end_ - std::min(end_ - first_, static_cast<std::size_t>(*request.last));
  // Earlier candles stay, for the averages. Later ones go, so that the last price is the range's.
  drawn_.resize(end_);
  if (first_ > 0) settings_.viewpoint.view.latest = static_cast<double>(shown());
  return {};
}

Result<TableChart> TableChart::make(formats::PriceTable table, const ChartRequest& request, const std::string& name) {
  TableChart made;
  made.table_ = std::move(table);
  made.move_to_labels_clock(request.utc_offset);
  const std::string step = made.merge(request);
  made.settings_ = {.heading = {request.title.value_or(made.table_.symbol.empty() ? name : made.table_.symbol), step},
                    .viewpoint = {.options = request.picture(), .indicators = request.indicators},
                    .volume = !request.no_volume,
                    .log = request.log,
                    .most_candles = made.drawn_.size() + 1};
  if (const Status chosen = made.choose_range(request); !chosen) return chosen.error();
  if (const Status checked = made.check_prices(request); !checked) return checked.error();
  return made;
}

chart::Chart TableChart::chart() const {
  return {.title = settings_.heading.title,
          .subtitle = settings_.heading.subtitle,
          .content = chart::Candles{.candles = drawn_,
                                    .indicators = settings_.viewpoint.indicators,
                                    .volume = settings_.volume,
                                    .log = settings_.log},
          .view = settings_.viewpoint.view};
}

void TableChart::write_candles(JsonWriter& json) const {
  write_price_candles(json, std::span{table_.candles}.subspan(first_, shown()),
                      std::span{table_.offsets}.subspan(first_, shown()));
}

void write_price_candles(JsonWriter& json, std::span<const PriceCandle> candles, std::span<const UtcOffset> offsets) {
  json.array("candles", [&] {
    for (std::size_t at = 0; at < candles.size(); ++at) {
      const PriceCandle& candle = candles[at];
      json.break_line();
      json.object([&] {
        json.field("time",
                   formats::iso_8601(wall_time_at(candle.time_ns), offsets.empty() ? UtcOffset{} : offsets[at]));
        json.field("open", candle.open);
        json.field("high", candle.high);
        json.field("low", candle.low);
        json.field("close", candle.close);
        json.field("volume", candle.volume);
      });
    }
  });
}

}  // namespace warpglass::cli
