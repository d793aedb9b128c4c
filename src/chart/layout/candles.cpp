#include "chart/layout/furniture.hpp"
#include "chart/layout/indicators.hpp"

namespace warpglass::chart {
namespace {

// In CSS pixels.
constexpr double kWidestCandle = 36;  // with its gap, when the view is fitted
constexpr double kQuoteWidth = 560;   // of the prices in the legend, at most, usually
constexpr double kIndicatorWidth = 1.5;

constexpr double kVolumeShare = 0.17;  // of the plot's height
constexpr int kVolumeCoverage = 7;
constexpr std::array kIndicatorInks{Ink::blue, Ink::orange, Ink::purple, Ink::cyan, Ink::yellow, Ink::pink};

bool has_prices(const Candle& candle) {
  return std::isfinite(candle.open) && std::isfinite(candle.high) && std::isfinite(candle.low) &&
         std::isfinite(candle.close);
}
double highest_of(const Candle& candle) { return std::max({candle.high, candle.low, candle.open, candle.close}); }
double lowest_of(const Candle& candle) { return std::min({candle.high, candle.low, candle.open, candle.close}); }
Ink trend_of(const Candle& candle) { return candle.close >= candle.open ? Ink::green : Ink::red; }

class CandleLayout {
 public:
  CandleLayout(Workspace& space, const Chart& chart, const Candles& content, const Box& area)
      : space_(space),
        painter_(space.painter),
        chart_(chart),
        content_(content),
        all_(content.candles),
        area_(area),
        axes_(space, area) {
    axes_.y_on_right = true;
  }

  Result<Geometry> draw() {
    const Range view = x_range();
    if (const Status status = select(view); !status) return status.error();
    axes_.plot.bottom -= axes_.x_axis_height({});
    fit_prices();
    axes_.plot.right -= axes_.y_axis_width();
    axes_.x = {view, false, static_cast<double>(axes_.plot.left), static_cast<double>(axes_.plot.right)};
    spacing_ = axes_.plot.width() / view.length();
    choose_time_ticks();

    axes_.draw_grid();
    draw_indicators(true);
    draw_last_price();
    painter_.clip(axes_.plot);
    if (only_closes_) draw_closes();
    draw_candles();
    draw_indicators(false);
    if (prices_.empty()) axes_.draw_notice(all_.empty() ? "No data" : "No data in view");
    if (magnitude_of(prices_.range()) > kLargestValue) axes_.draw_notice("Prices beyond 1e300 cannot be drawn");
    const std::size_t described = draw_crosshair();
    axes_.draw_axes();
    draw_legend(described);
    axes_.draw_stale(chart_.stale);
    Geometry geometry = axes_.geometry();
    geometry.decimals = notation_.decimals;
    if (notation_.scientific) {
      geometry.decimals =
          std::max(0, geometry.decimals - static_cast<int>(std::floor(std::log10(magnitude_of(geometry.y)))));
    }
    return geometry;
  }

 private:
  Range x_range() const {
    if (chart_.view.x) return drawable(*chart_.view.x);
    const double width = area_.width() / painter_.ratio();
    const auto count = static_cast<double>(all_.size());
    const double shown = chart_.view.latest > 0 ? std::max(1.0, chart_.view.latest) : count;
    const double margin = axes_.bare ? 0 : shown * kLabelGap / width;
    if (chart_.view.latest > 0) return drawable({count - 0.5 - shown, count - 0.5 + 2 * margin});
    const double spare = std::max(0.0, std::max(1.0, width / kWidestCandle) - count) / 2;
    return {-0.5 - std::max(margin, spare), count - 0.5 + std::max(2 * margin, spare)};
  }

  // Finds the candles in view, and their indicators from one candle before to one after.
  Status select(Range view) {
    const auto index = [&](double x) {
      return static_cast<std::size_t>(std::clamp(x, 0.0, static_cast<double>(all_.size())));
    };
    first_ = index(std::ceil(view.low - 0.499));
    end_ = std::max(first_, index(std::floor(view.high + 1.499)));
    for (std::size_t at = first_; at < end_; ++at) {
      const Candle& candle = all_[at];
      if (at > 0 && candle.time_ns < all_[at - 1].time_ns) {
        return Error{fmt::format("candle {} is older than the one before it", at), "give the candles oldest first"};
      }
      if (!has_prices(candle)) continue;
      only_closes_ &= lowest_of(candle) == highest_of(candle);
      prices_.add(lowest_of(candle));
      prices_.add(highest_of(candle));
      if (content_.volume && std::isfinite(candle.volume)) most_volume_ = std::max(most_volume_, candle.volume);
    }

    lines_first_ = first_ - std::min<std::size_t>(first_, 1);
    line_length_ = std::min(end_ + 1, all_.size()) - lines_first_;
    std::size_t lines = 0;
    for (const Indicator& indicator : content_.indicators) lines += line_count(indicator);
    space_.indicator_lines.resize(lines * line_length_);
    each_indicator([&](const Indicator& indicator, std::span<double> values, Ink) {
      compute(indicator, content_, lines_first_, values);
    });
    return {};
  }

  template <class Visit>
  void each_indicator(Visit visit) {
    std::span<double> rest = space_.indicator_lines;
    for (std::size_t at = 0; at < content_.indicators.size(); ++at) {
      const std::size_t size = line_count(content_.indicators[at]) * line_length_;
      visit(content_.indicators[at], rest.first(size), kIndicatorInks[at % kIndicatorInks.size()]);
      rest = rest.subspan(size);
    }
  }

  bool quote_shares_heading() const {
    const Font font = painter_.font(kTextSize + 4);
    const int heading = painter_.width_of(chart_.title, font) + painter_.width_of(chart_.subtitle, font);
    return heading == 0 || heading + painter_.px(kQuoteWidth + 150) < area_.width();
  }

  void fit_prices() {
    const Box& plot = axes_.plot;
    const bool log = content_.log && prices_.range().low > 0 && (!chart_.view.y || chart_.view.y->low > 0);
    Extent extent = prices_;
    for (const double value : space_.indicator_lines) {
      // A band that dips toward 0 would take most of a log axis.
      if (!log || value > prices_.range().low / 2) extent.add(value);
    }
    const int rows = 1 + (quote_shares_heading() ? 0 : 1) + (content_.indicators.empty() ? 0 : 1);
    const double above = axes_.bare ? painter_.px(2) : painter_.px(rows * kRowHeight + 2 * kLabelGap);
    const double below = plot.height() * (most_volume_ > 0 ? kVolumeShare + 0.03 : 0.06);
    axes_.y = chart_.view.y ? Ruler{drawable(*chart_.view.y), log, static_cast<double>(plot.bottom),
                                    static_cast<double>(plot.top)}
                            : fitted_ruler(extent.range(), log, plot.bottom, plot.top, below, above);

    const Range range = axes_.y.range();
    const double rows_of_ticks = std::max(3.0, axes_.y.length() / painter_.px(kRowSpacing - 4));
    const double growth = log ? std::pow(range.high / range.low, 1 / rows_of_ticks) - 1 : 0;
    const double step = round_step(log ? range.low * growth : range.length() / rows_of_ticks);
    notation_ = price_notation(all_.first(end_), magnitude_of(range), step);
    if (axes_.bare || (prices_.empty() && !chart_.view.y)) return;
    if (log) return growing_ticks(axes_.y, growth, notation_, space_.y_ticks);
    // The room that is left for the volume is no reason to label prices below zero.
    step_ticks(axes_.y, step, notation_, extent.range().low >= 0 && !chart_.view.y ? 0 : range.low, space_.y_ticks);
  }

  int column_of(std::size_t index) const { return axes_.x.pixel(static_cast<double>(index)) - painter_.hairline() / 2; }
  bool is_crowded() const { return spacing_ < painter_.hairline(); }

  // Each candle in view; or where they are crowded, those that share a column, as one.
  template <class Visit>
  void each_group(Visit visit) const {
    for (std::size_t at = first_, end = 0; at < end_; at = end) {
      end = at + 1;
      int column = column_of(at);
      if (is_crowded()) {
        const int thickness = painter_.hairline();
        column = std::max(0, axes_.x.pixel(static_cast<double>(at))) / thickness * thickness;
        const double next = std::ceil(axes_.x.value_at(column + thickness));
        end = static_cast<std::size_t>(std::clamp(next, static_cast<double>(end), static_cast<double>(end_)));
      }
      visit(column, all_.subspan(at, end - at));
    }
  }

  Moment moment(std::size_t index) const { return moment_of(all_[index], content_.utc_offset); }

  // The shortest time between the candles around this one.
  Moment step_near(std::size_t index) const {
    Moment step = all_.size() == 1 && moment(0) % kDayMoments != 0 ? 60'000'000 : kDayMoments;
    for (std::size_t at = std::max<std::size_t>(index, 3) - 2; at < std::min(index + 4, all_.size()); ++at) {
      step = std::min(step, moment(at) - moment(at - 1));
    }
    return step;
  }

  void choose_time_ticks() {
    if (axes_.bare || first_ == end_) return;
    if (content_.numbered) {
      const double step = round_step(std::max(1.0, painter_.px(kColumnSpacing) / spacing_));
      return step_ticks(axes_.x, step, {}, 0, space_.x_ticks);
    }
    TimeTicks& ticks = space_.time_ticks;
    ticks.clear();
    ticks.add(axes_.x.pixel(static_cast<double>(first_) - 1),
              first_ > 0 ? moment(first_ - 1) : moment(0) - step_near(0));
    each_group([&](int column, std::span<const Candle> group) {
      ticks.add(column, moment_of(group.back(), content_.utc_offset));
    });
    ticks.choose(painter_.px(kColumnSpacing - 8), !is_crowded(), space_.x_ticks);
  }

  static std::optional<Candle> merged(std::span<const Candle> group) {
    std::optional<Candle> whole;
    for (const Candle& candle : group) {
      if (!has_prices(candle)) continue;
      if (!whole) whole = Candle{candle.time_ns, candle.open, candle.open, candle.open, candle.close, 0};
      whole->high = std::max(whole->high, highest_of(candle));
      whole->low = std::min(whole->low, lowest_of(candle));
      whole->close = candle.close;
      if (std::isfinite(candle.volume)) whole->volume = std::max(whole->volume, candle.volume);
    }
    return whole;
  }

  void draw_candles() {
    const Box& plot = axes_.plot;
    const Palette& palette = painter_.palette();
    const int wick = painter_.hairline();
    // A body reaches equally far on both sides of its wick, and leaves a gap unless it would then vanish.
    const double body = std::min({spacing_ * 0.8, std::floor(spacing_) - wick, static_cast<double>(kLongestSide)});
    const int reach = std::max(spacing_ >= wick + 2 ? 1 : 0, static_cast<int>((body - wick) / 2));
    const double volume_scale = most_volume_ > 0 ? plot.height() * kVolumeShare : 0;
    each_group([&](int column, std::span<const Candle> group) {
      const std::optional<Candle> candle = merged(group);
      if (!candle) return;
      const Ink ink = trend_of(*candle);
      const int left = column - reach;
      const int right = column + wick + reach;
      if (volume_scale > 0 && candle->volume > 0) {
        const int height = std::max(wick, static_cast<int>(candle->volume / most_volume_ * volume_scale));
        painter_.fill({left, plot.bottom - height, right, plot.bottom},
                      palette.over(kBackground, ink, kVolumeCoverage));
      }
      const int open = axes_.y.pixel(candle->open);
      const int close = axes_.y.pixel(candle->close);
      painter_.fill({column, axes_.y.pixel(candle->high), column + wick, axes_.y.pixel(candle->low) + wick},
                    palette.solid(ink));
      if (reach > 0)
        painter_.fill({left, std::min(open, close), right, std::max(open, close) + wick}, palette.solid(ink));
    });
  }

  // A table of closes alone gives flat candles, which are hard to follow without a line through them.
  void draw_closes() {
    if (is_crowded()) return;
    Trace& trace = space_.traces[0];
    trace.begin(axes_.plot);
    for (std::size_t at = lines_first_; at < lines_first_ + line_length_; ++at) {
      trace.add(column_of(at) + painter_.hairline() / 2.0, has_prices(all_[at]) ? axes_.y.at(all_[at].close) : kAbsent);
    }
    trace.stroke(painter_, Ink::grey, kIndicatorWidth);
  }

  Trace& traced(std::span<const double> lines, std::size_t line, Trace& trace) {
    const Series series{.y = lines.subspan(line * line_length_, line_length_),
                        .x_start = static_cast<double>(lines_first_)};
    if (space_.outlines.empty()) space_.outlines.resize(1);
    static_cast<void>(space_.outlines[0].reduce(series, axes_.x, axes_.plot));  // only a resident series can fail
    space_.outlines[0].trace(axes_.y, trace);
    return trace;
  }

  // Bands lie under the candles, and averages over them.
  void draw_indicators(bool under) {
    each_indicator([&](const Indicator& indicator, std::span<const double> lines, Ink ink) {
      const bool bands = indicator.kind == IndicatorKind::bollinger;
      if (bands != under) return;
      if (bands) {
        Trace& upper = traced(lines, 1, space_.traces[0]);
        Trace& lower = traced(lines, 2, space_.traces[1]);
        upper.wash_to(painter_, ink, lower);
        upper.stroke(painter_, ink, 1);
        lower.stroke(painter_, ink, 1);
      }
      traced(lines, 0, space_.traces[0]).stroke(painter_, ink, bands ? 1 : kIndicatorWidth);
    });
  }

  void draw_last_price() {
    if (axes_.bare || prices_.empty()) return;
    const Candle& last = *std::find_if(all_.rbegin(), all_.rend(), has_prices);
    const int row = axes_.y.pixel(last.close);
    if (row < axes_.plot.top || row >= axes_.plot.bottom) return;
    const Ink ink = chart_.stale.empty() ? trend_of(last) : Ink::grey;
    axes_.draw_level(row, painter_.palette().over(kBackground, ink, 10));
    axes_.draw_y_tag(row, written(last.close, notation_), ink);
  }

  // Returns the candle that the legend is to describe.
  std::size_t draw_crosshair() {
    const auto pointer = axes_.pointer(chart_);
    if (!pointer || prices_.empty()) return end_ - 1;
    const Label price = written(axes_.y.value_at(pointer->second + 0.5), notation_);
    const double nearest = std::round(axes_.x.value_at(pointer->first + 0.5));
    if (nearest < static_cast<double>(first_) || nearest >= static_cast<double>(end_)) {
      axes_.draw_crosshair(pointer->first, pointer->second, {}, price);
      return end_ - 1;
    }
    const auto index = static_cast<std::size_t>(nearest);
    const Label place = content_.numbered ? written(nearest, {}) : written_moment(moment(index), step_near(index));
    axes_.draw_crosshair(column_of(index), pointer->second, place, price);
    return index;
  }

  void put_quote(TextRow& row, std::size_t index) const {
    const Candle& candle = all_[index];
    const Ink ink = trend_of(candle);
    if (row.right - row.left > painter_.px(kQuoteWidth - 60)) {
      row.put_named("O", written(candle.open, notation_), ink);
      row.put_named("H", written(candle.high, notation_), ink);
      row.put_named("L", written(candle.low, notation_), ink);
    }
    row.put_named("C", written(candle.close, notation_), ink);
    const double before = index > 0 ? all_[index - 1].close : candle.open;
    if (const double change = candle.close - before; std::isfinite(change)) {
      const std::string_view sign = change < 0 ? "" : "+";
      Label label;
      label.append(sign).append(written(change, notation_));
      if (before != 0) {
        label.append(" (")
            .append(sign)
            .append(written(100 * change / std::abs(before), {.decimals = 2, .unit = "%"}))
            .append(")");
      }
      row.put(label, change < 0 ? Ink::red : Ink::green, kMargin);
    }
    if (content_.volume && std::isfinite(candle.volume)) row.put_named("Vol", written_briefly(candle.volume), ink);
  }

  void draw_legend(std::size_t index) {
    if (axes_.bare) return;
    const int left = area_.left + painter_.px(kMargin);
    TextRow row{painter_, left, area_.top + painter_.px(kLabelGap + kRowHeight / 2),
                axes_.plot.right - painter_.px(kLabelGap)};
    const auto next_row = [&] {
      row.left = left;
      row.middle += painter_.px(kRowHeight);
    };
    painter_.clip(axes_.plot);
    row.put_heading(chart_);
    if (prices_.empty()) return;
    if (!quote_shares_heading()) next_row();
    put_quote(row, index);
    next_row();
    each_indicator([&](const Indicator& indicator, std::span<const double> lines, Ink ink) {
      row.put_named(name_of(indicator), written(lines[index - lines_first_], notation_), ink);
      for (std::size_t line = 1; line < line_count(indicator); ++line) {
        row.put(written(lines[line * line_length_ + index - lines_first_], notation_), ink, 11);
      }
      row.left += painter_.px(6);
    });
  }

  Workspace& space_;
  Painter& painter_;
  const Chart& chart_;
  const Candles& content_;
  std::span<const Candle> all_;
  Box area_;
  Axes axes_;
  std::size_t first_ = 0;
  std::size_t end_ = 0;
  std::size_t lines_first_ = 0;
  std::size_t line_length_ = 0;
  Extent prices_;
  bool only_closes_ = true;
  double most_volume_ = 0;
  double spacing_ = 0;
  Notation notation_;
};

}  // namespace

Result<Geometry> lay_out(Workspace& space, const Chart& chart, const Candles& candles, const Box& area) {
  if (const Status status = check(candles.indicators); !status) return status.error();
  return CandleLayout{space, chart, candles, area}.draw();
}

}  // namespace warpglass::chart
