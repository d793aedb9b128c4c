#pragma once

// What to draw. A chart owns its text and borrows its data: the spans must live until it has been rendered.

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/enum_names.hpp"
#include "base/price_candle.hpp"
#include "base/result.hpp"
#include "base/time.hpp"

namespace warpglass::chart {

// A value that was not measured. It is drawn as a gap, as infinities are.
inline constexpr double kAbsent = std::numeric_limits<double>::quiet_NaN();

// No axis reaches further from 0, so that the differences of values are finite.
inline constexpr double kLargestValue = 1e300;

struct Range {
  double low = 0;
  double high = 1;

  constexpr double length() const { return high - low; }
  bool operator==(const Range&) const = default;
};

// The theme gives each its exact colour. Series that name none take them in this order.
enum class Hue : std::uint8_t { blue, orange, green, purple, cyan, red, yellow, pink, grey };
constexpr auto enum_names(Hue) {
  return std::array{"blue", "orange", "green", "purple", "cyan", "red", "yellow", "pink", "grey"};
}

// Candles

using Candle = PriceCandle;

enum class IndicatorKind : std::uint8_t { sma, ema, bollinger, vwap };
constexpr auto enum_names(IndicatorKind) { return std::array{"sma", "ema", "bollinger", "vwap"}; }

struct Indicator {
  IndicatorKind kind = IndicatorKind::sma;
  int period = 20;        // in candles. VWAP has none: it restarts each day, or never for daily and longer candles
  double deviations = 2;  // of Bollinger bands

  bool operator==(const Indicator&) const = default;
};
// "sma", "ema:50", "bollinger:20:2.5" (or "bb") and "vwap".
Result<Indicator> parse_indicator(std::string_view text);
Status check(std::span<const Indicator> indicators);

// Candles stand side by side whatever their times are, so closed markets take no room. Candle i is centred on x = i.
struct Candles {
  std::span<const Candle> candles;  // oldest first
  std::vector<Indicator> indicators;
  bool volume = true;  // when the candles have any
  Duration utc_offset{};
  bool numbered = false;  // label the axis 0, 1, 2... for candles whose times mean nothing
  bool log = false;       // equal ratios of price take equal heights, while all in view are above 0
};

// Lines, areas and scatter

enum class Scale : std::uint8_t {
  linear,
  log,
  bytes,    // linear, with binary multiples
  elapsed,  // seconds, labelled as durations
  time      // seconds since 1970, labelled by the calendar
};
constexpr auto enum_names(Scale) { return std::array{"linear", "log", "bytes", "elapsed", "time"}; }

struct Axis {
  Scale scale = Scale::linear;
  std::string label;       // "Frequency"
  std::string unit;        // "Hz". Ticks put SI prefixes on Hz, W, J, V, A, s, B, B/s, FLOP/s and the like
  bool from_zero = false;  // when the range is fitted to the data
  Duration utc_offset{};
};

enum class Mark : std::uint8_t { line, area, points };
constexpr auto enum_names(Mark) { return std::array{"line", "area", "points"}; }

class ResidentSeries;

struct Series {
  std::string name;           // for the legend
  std::span<const double> x;  // never falling, except for points. When empty, point i is at x_start + i * x_step
  std::span<const double> y;
  double x_start = 0;
  double x_step = 1;
  Mark mark = Mark::line;
  std::optional<Hue> hue;
  // For points, each either empty or as long as y. Labels that find no room are left out, the last first.
  std::span<const std::string> labels;
  std::span<const double> radii;  // in CSS pixels
  // In place of y, for an evenly spaced line or area whose values are on a GPU already.
  const ResidentSeries* resident = nullptr;
};

// A labelled box over a plot or a heat map. Without `y`, a band of the full height.
struct Region {
  Range x;
  std::optional<Range> y;
  std::string label;
  Hue hue = Hue::orange;
};

// A dashed line across a plot, such as a limit. The fitted range includes it.
struct Level {
  double y = 0;
  std::string label;
  Hue hue = Hue::red;
};

struct Plot {
  Axis x;
  Axis y;
  std::vector<Series> series;
  std::vector<Region> regions;
  std::vector<Level> levels;
  bool last_values = true;  // over time, each line's is tagged on the axis
};

// Heat maps

// A pixel that covers several cells shows the highest.
struct HeatMap {
  std::span<const float> values;  // row after row; the first row lies at y_extent.low, the first column at x_extent.low
  std::size_t columns = 0;
  Range x_extent;  // from edge to edge
  Range y_extent;
  Axis x;
  Axis y;
  Axis value;                    // of the colour bar
  std::optional<Range> colours;  // the values at the ends of the bar; by default the lowest and highest shown
  std::vector<Region> regions;
};

// Horizontal bars

struct Bar {
  std::string label;
  double value = 0;
  std::string text;  // at its end
  Hue hue = Hue::blue;
};

struct Bars {
  std::vector<Bar> bars;  // from the top
};

// The whole

// An axis without a range is fitted to the data.
struct View {
  std::optional<Range> x;
  std::optional<Range> y;
  double latest = 0;  // without `x`: this many of the newest candles, or this much of x's unit. 0 is all

  bool operator==(const View&) const = default;
};
Status check(const View& view);

// In CSS pixels from the top left corner.
struct Point {
  double x = 0;
  double y = 0;

  bool operator==(const Point&) const = default;
};

using Content = std::variant<Candles, Plot, HeatMap, Bars>;

struct Chart {
  std::string title;
  std::string subtitle;
  Content content;
  View view;
  std::optional<Point> crosshair;  // the legend then shows the values under it
  std::string stale;               // when not empty, a warning badge with this text, and a grey last price
};

// Several charts in one picture, under one heading.
struct Panel {
  Chart chart;
  Range across;  // its place below the heading, from 0 to 1
  Range down;
};

struct Sheet {
  std::string title;
  std::vector<std::string> notes;  // lines under the title; long ones wrap
  std::vector<Panel> panels;
};

}  // namespace warpglass::chart
