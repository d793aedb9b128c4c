#include "chart/layout/indicators.hpp"

#include "chart/layout/time_ticks.hpp"

namespace warpglass::chart {
namespace {

// After this many periods, what an EMA began with is below a double's precision.
constexpr std::size_t kPeriodsToForget = 19;

// The mean and deviation of the latest closes. They are summed as differences from one of them, and summed afresh once
// in each period, so that a price far from its past keeps its digits.
class Window {
 public:
  Window(std::span<const Candle> candles, std::size_t period) : candles_(candles), period_(period) {}

  // Call it for consecutive candles. Returns whether the window is full.
  bool move_to(std::size_t last) {
    known_ = std::isfinite(candles_[last].close) ? known_ + 1 : 0;
    if (known_ < period_) return false;
    if (--steps_left_ > 0 && known_ > period_) {
      add(candles_[last].close, 1);
      add(candles_[last - period_].close, -1);
      return true;
    }
    steps_left_ = static_cast<std::int64_t>(period_);
    origin_ = candles_[last].close;
    sum_ = squares_ = 0;
    for (const Candle& candle : candles_.subspan(last + 1 - period_, period_)) add(candle.close, 1);
    return true;
  }
  double mean() const { return origin_ + sum_ / count(); }
  double deviation() const { return std::sqrt(std::max(0.0, squares_ - sum_ * sum_ / count()) / count()); }

 private:
  double count() const { return static_cast<double>(period_); }
  void add(double close, double sign) {
    sum_ += sign * (close - origin_);
    squares_ += sign * (close - origin_) * (close - origin_);
  }

  std::span<const Candle> candles_;
  std::size_t period_;
  std::size_t known_ = 0;
  std::int64_t steps_left_ = 0;
  double origin_ = 0;
  double sum_ = 0;
  double squares_ = 0;
};

void compute_window(const Indicator& indicator, std::span<const Candle> candles, std::size_t first,
                    std::span<double> lines) {
  const auto period = static_cast<std::size_t>(indicator.period);
  const std::size_t count = candles.size() - first;
  Window window{candles, period};
  for (std::size_t at = first - std::min(first, period - 1); at < candles.size(); ++at) {
    if (!window.move_to(at) || at < first) continue;
    lines[at - first] = window.mean();
    if (indicator.kind != IndicatorKind::bollinger) continue;
    lines[at - first + count] = window.mean() + indicator.deviations * window.deviation();
    lines[at - first + 2 * count] = window.mean() - indicator.deviations * window.deviation();
  }
}

// It starts from the plain mean of its first period.
void compute_ema(std::size_t period, std::span<const Candle> candles, std::size_t first, std::span<double> line) {
  double mean = 0;
  std::size_t known = 0;
  for (std::size_t at = first - std::min(first, kPeriodsToForget * (period + 1)); at < candles.size(); ++at) {
    if (!std::isfinite(candles[at].close)) continue;
    ++known;
    const double weight = known <= period ? 1.0 / static_cast<double>(known) : 2.0 / static_cast<double>(period + 1);
    mean += weight * (candles[at].close - mean);
    if (known >= period && at >= first) line[at - first] = mean;
  }
}

bool is_intraday(std::span<const Candle> candles) {
  constexpr std::size_t kLookedAt = 64;
  for (std::size_t at = 1; at < std::min(candles.size(), kLookedAt); ++at) {
    if (moment_of(candles[at], {}) - moment_of(candles[at - 1], {}) < kDayMoments * 3 / 4) return true;
  }
  return false;
}

void compute_vwap(const Candles& all, std::size_t first, std::span<double> line) {
  const bool daily_restart = is_intraday(all.candles);
  const auto session = [&](std::size_t at) {
    return daily_restart ? day_of(moment_of(all.candles[at], all.utc_offset)) : 0;
  };
  std::size_t start = first;
  while (start > 0 && session(start - 1) == session(first)) --start;
  double turnover = 0;
  double volume = 0;
  for (std::size_t at = start; at < first + line.size(); ++at) {
    if (at > start && session(at) != session(at - 1)) turnover = volume = 0;
    const Candle& candle = all.candles[at];
    const double typical = (candle.high + candle.low + candle.close) / 3;
    if (candle.volume > 0 && std::isfinite(typical * candle.volume)) {
      turnover += typical * candle.volume;
      volume += candle.volume;
    }
    if (at >= first && volume > 0) line[at - first] = turnover / volume;
  }
}

}  // namespace

Label name_of(const Indicator& indicator) {
  Label label;
  if (indicator.kind == IndicatorKind::vwap) return label.append("VWAP");
  if (indicator.kind == IndicatorKind::bollinger)
    return label.add("BB {} {:g}", indicator.period, indicator.deviations);
  return label.add("{} {}", indicator.kind == IndicatorKind::sma ? "SMA" : "EMA", indicator.period);
}

void compute(const Indicator& indicator, const Candles& candles, std::size_t first, std::span<double> lines) {
  if (lines.empty()) return;
  std::ranges::fill(lines, kAbsent);
  const std::span<const Candle> needed = candles.candles.first(first + lines.size() / line_count(indicator));
  if (indicator.kind == IndicatorKind::vwap) {
    compute_vwap(candles, first, lines);
  } else if (indicator.kind == IndicatorKind::ema) {
    compute_ema(indicator.period, needed, first, lines);
  } else {
    compute_window(indicator, needed, first, lines);
  }
}

}  // namespace warpglass::chart
