#include "chart/layout/ticks.hpp"

#include "chart/layout/time_ticks.hpp"

namespace warpglass::chart {
namespace {

constexpr double kLongestInSeconds = 150;
constexpr double kLongestElapsed = 1e10;
constexpr std::array<double, 18> kElapsedSteps{1,   2,   5,    10,   15,   30,    60,    120,   300,
                                               600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400};

template <class Write>
void each_multiple(const Ruler& ruler, double step, double lowest, std::vector<Tick>& ticks, Write write) {
  const double first = std::ceil(std::max(ruler.range().low, lowest) / step - 1e-9);
  const double count = std::min(std::floor(ruler.range().high / step + 1e-9) - first + 1, ruler.length());
  for (int index = 0; index < count; ++index) {
    const double value = (first + index) * step;
    ticks.push_back({ruler.pixel(value), write(value)});
  }
}

// "1h 30m"
Label written_elapsed(double seconds) {
  Label label;
  auto left = std::llround(std::abs(seconds));
  if (left == 0) return label.append("0");
  if (seconds < 0) label.append("\u2212");
  for (const auto& [length, unit] : {std::pair{86400, 'd'}, {3600, 'h'}, {60, 'm'}, {1, 's'}}) {
    if (left >= length) label.add("{}{}{}", left / length, unit, left % length == 0 ? "" : " ");
    left %= length;
  }
  return label;
}

bool reads_as_clock(const Axis& axis, Range range, double step) {
  return axis.scale == Scale::elapsed && step > 0.5 && magnitude_of(range) > kLongestInSeconds &&
         magnitude_of(range) < kLongestElapsed;
}

std::string_view unit_of(const Axis& axis) { return axis.scale == Scale::elapsed ? "s" : std::string_view{axis.unit}; }

void log_ticks(const Axis& axis, const Ruler& ruler, double spacing, std::vector<Tick>& ticks) {
  const double low = std::log10(ruler.range().low);
  const double high = std::log10(ruler.range().high);
  const double decade = ruler.length() / (high - low);
  const int stride = static_cast<int>(round_step(std::max(1.0, 0.7 * spacing / decade)));
  for (int power = static_cast<int>(std::floor(low / stride)) * stride; power <= high; power += stride) {
    for (const double digit : {1, 2, 5}) {
      const double value = digit * std::pow(10.0, power);
      if ((digit > 1 && decade < 2.4 * spacing) || value < ruler.range().low || value > ruler.range().high) continue;
      ticks.push_back({ruler.pixel(value), written(value, notation_for(axis.scale, axis.unit, value, value))});
    }
  }
}

}  // namespace

double round_step(double least_step) {
  const double power = std::pow(10.0, std::floor(std::log10(least_step)));
  for (const double digit : {1, 2, 5}) {
    if (digit * power >= least_step) return digit * power;
  }
  return 10 * power;
}

void step_ticks(const Ruler& ruler, double step, const Notation& notation, double lowest, std::vector<Tick>& ticks) {
  ticks.clear();
  each_multiple(ruler, step, lowest, ticks, [&](double value) { return written(value, notation); });
}

void growing_ticks(const Ruler& ruler, double growth, const Notation& notation, std::vector<Tick>& ticks) {
  ticks.clear();
  for (double least = ruler.range().low; static_cast<double>(ticks.size()) < ruler.length();) {
    const double step = round_step(0.7 * least * growth);
    const double value = std::ceil(least / step) * step;
    if (!(value <= ruler.range().high)) return;
    ticks.push_back({ruler.pixel(value), written(value, notation)});
    least = value * (1 + 0.7 * growth);
  }
}

void value_ticks(const Axis& axis, const Ruler& ruler, double spacing, std::vector<Tick>& ticks) {
  ticks.clear();
  const Range range = ruler.range();
  if (ruler.is_log() && range.high > 8 * range.low) return log_ticks(axis, ruler, spacing, ticks);

  const double least_step = range.length() / std::max(2.5, ruler.length() / spacing);
  if (reads_as_clock(axis, range, least_step)) {
    const auto* listed = std::ranges::lower_bound(kElapsedSteps, least_step);
    const double day = kElapsedSteps.back();
    const double step = listed != kElapsedSteps.end() ? *listed : day * round_step(least_step / day);
    return each_multiple(ruler, step, range.low, ticks, written_elapsed);
  }
  const double magnitude = magnitude_of(range);
  const double divisor = notation_for(axis.scale, unit_of(axis), magnitude, least_step).divisor;
  const double step = divisor * round_step(least_step / divisor);
  step_ticks(ruler, step, notation_for(axis.scale, unit_of(axis), magnitude, step), range.low, ticks);
}

Label written_on(const Axis& axis, const Ruler& ruler, double value) {
  const double step = ruler.range().length() / 200;
  if (ruler.is_log()) return written_briefly(value, axis.unit);
  if (axis.scale == Scale::time) {
    return written_moment(moment_at(value, axis.utc_offset), moment_at(step, {}));
  }
  if (reads_as_clock(axis, ruler.range(), step) && std::abs(value) < kLongestElapsed) return written_elapsed(value);
  return written(value, notation_for(axis.scale, unit_of(axis), magnitude_of(ruler.range()), step));
}

}  // namespace warpglass::chart
