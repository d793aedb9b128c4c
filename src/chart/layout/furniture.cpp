#include "chart/layout/furniture.hpp"

#include "base/numbers.hpp"

namespace warpglass::chart {
namespace {

constexpr double kTitleSize = 15;
constexpr double kNarrowestFramed = 200;
constexpr double kLowestFramed = 110;
constexpr double kNameHeight = 20;
constexpr double kDash = 4;
constexpr double kCorner = 3;

// White reads badly on the brighter hues of the dark theme.
Ink ink_over(Ink tag) { return tag == Ink::blue || tag == Ink::green || tag == Ink::red ? Ink::white : Ink::paper; }

// A box of this length around a middle, moved to lie between two ends where it can.
int start_within(int middle, int length, int low, int high) {
  return std::max(low, std::min(middle - length / 2, high - length));
}

}  // namespace

bool is_bare(const Painter& painter, const Box& area) {
  return area.width() < painter.px(kNarrowestFramed) || area.height() < painter.px(kLowestFramed);
}

Status check_view(const View& view, const Axis& x, const Axis& y) {
  if (!is_known(x.scale) || !is_known(y.scale)) return Error{"an axis has no known scale"};
  if ((x.scale == Scale::log && view.x && view.x->low <= 0) || (y.scale == Scale::log && view.y && view.y->low <= 0)) {
    return Error{"a log axis cannot show 0 or less"};
  }
  return {};
}

void TextRow::put(std::string_view text, Ink ink, double gap) {
  const Font font = painter.font(kTextSize);
  if (left + painter.width_of(text, font) > right) {
    left = right;
  } else if (!text.empty()) {
    left = painter.text(left, middle, text, {font, ink}) + painter.px(gap);
  }
}

void TextRow::put_named(std::string_view name, std::string_view value, Ink ink) {
  const Font font = painter.font(kTextSize);
  if (left + painter.width_of(name, font) + painter.px(5) + painter.width_of(value, font) > right) left = right;
  put(name, Ink::grey, 5);
  put(value, ink, 11);
}

void TextRow::put_heading(const Chart& chart) {
  const auto put_cut = [&](std::string_view text, int text_middle, const TextStyle& style) {
    if (!text.empty()) left = painter.text(left, text_middle, text, style, right - left) + painter.px(kMargin);
  };
  put_cut(chart.title, middle - painter.px(1), {painter.font(kTitleSize, true), Ink::text});
  put_cut(chart.subtitle, middle, {painter.font(kTextSize), Ink::grey});
  if (!chart.title.empty() || !chart.subtitle.empty()) left += painter.px(6);
}

Axes::Axes(Workspace& space, const Box& area)
    : plot(area), bare(is_bare(space.painter, area)), space_(space), painter_(space.painter), area_(area) {
  for (std::vector<Tick>* ticks : {&space.x_ticks, &space.y_ticks}) {
    ticks->clear();
    ticks->reserve(64);
  }
}

int Axes::y_axis_width(std::string_view tag) const {
  if (bare) return 0;
  int widest = std::max(painter_.px(52), painter_.width_of(tag, painter_.font(kTextSize)) - painter_.px(4));
  for (const Tick& tick : space_.y_ticks)
    widest = std::max(widest, painter_.width_of(tick.label, painter_.font(kTextSize)));
  return std::min(rounded_up(widest + painter_.px(2 * kLabelGap), painter_.px(4)), area_.width() * 2 / 5);
}

int Axes::x_axis_height(const Axis& axis) const {
  return bare ? 0 : painter_.px(kAxisHeight + (axis.label.empty() ? 0 : kNameHeight));
}

int Axes::y_name_height(const Axis& axis) const { return bare || axis.label.empty() ? 0 : painter_.px(kNameHeight); }

void Axes::choose_x_ticks(const Axis& axis) {
  if (bare) return;
  std::vector<Tick>& ticks = space_.x_ticks;
  const auto choose = [&](int spacing) {
    if (axis.scale != Scale::time) return value_ticks(axis, x, spacing, ticks);
    space_.time_ticks.clear();
    for (int pixel = plot.left - 1; pixel < plot.right; ++pixel) {
      space_.time_ticks.add(pixel, moment_at(x.value_at(pixel + 0.999), axis.utc_offset));
    }
    space_.time_ticks.choose(spacing, false, ticks);
  };
  choose(painter_.px(kColumnSpacing));
  if (ticks.empty()) return;
  const int needed = painter_.width_of(ticks.back().label, painter_.font(kTextSize)) + painter_.px(3 * kLabelGap);
  if (needed > painter_.px(kColumnSpacing)) choose(needed);
}

void Axes::choose_y_ticks(const Axis& axis) {
  if (bare) return;
  std::vector<Tick>& ticks = space_.y_ticks;
  const int spacing = std::min(painter_.px(kRowSpacing), std::max(painter_.px(kRowHeight + 4), plot.height() / 9));
  value_ticks(axis, y, spacing, ticks);
  if (axis.scale != Scale::time) return;
  // Time runs upward in a waterfall, so the places are added from the bottom.
  space_.time_ticks.clear();
  for (int height = -1; height < plot.height(); ++height) {
    space_.time_ticks.add(height, moment_at(y.value_at(plot.bottom - height - 0.999), axis.utc_offset));
  }
  space_.time_ticks.choose(spacing, false, ticks);
  for (Tick& tick : ticks) tick.pixel = plot.bottom - 1 - tick.pixel;
}

void Axes::draw_grid() {
  const Colour colour = painter_.palette().grid();
  const int thickness = painter_.hairline();
  painter_.clip(plot);
  for (const Tick& tick : space_.x_ticks)
    painter_.fill({tick.pixel, plot.top, tick.pixel + thickness, plot.bottom}, colour);
  for (const Tick& tick : space_.y_ticks)
    painter_.fill({plot.left, tick.pixel, plot.right, tick.pixel + thickness}, colour);
}

void Axes::draw_axes() {
  painter_.clip(area_);
  if (bare) return;
  const Colour colour = painter_.palette().border();
  const int thickness = painter_.hairline();
  const int side = y_on_right ? plot.right : plot.left - thickness;
  painter_.fill({side, plot.top, side + thickness, plot.bottom + thickness}, colour);
  painter_.fill({plot.left, plot.bottom, y_on_right ? area_.right : plot.right, plot.bottom + thickness}, colour);
  draw_x_labels();
  draw_y_labels();
}

void Axes::draw_x_labels() {
  int free_from = area_.left;
  for (const Tick& tick : space_.x_ticks) {
    if (tick.pixel < plot.left - 1 || tick.pixel > plot.right) continue;
    const Font font = painter_.font(kTextSize, tick.strong);
    const int width = painter_.width_of(tick.label, font);
    const int left = start_within(tick.pixel, width, area_.left + painter_.px(4), area_.right - painter_.px(4));
    if (left < free_from || (!x_tag_.empty() && left <= x_tag_.right && left + width >= x_tag_.left)) continue;
    const TextStyle style{font, tick.strong ? Ink::text : Ink::grey};
    free_from =
        painter_.text(left, plot.bottom + painter_.px(kAxisHeight / 2), tick.label, style) + painter_.px(kLabelGap);
  }
}

void Axes::draw_y_labels() {
  const Font font = painter_.font(kTextSize);
  const int reach = painter_.px(6);
  for (const Tick& tick : space_.y_ticks) {
    const int middle = y_on_right ? std::min(tick.pixel, plot.bottom - reach) : tick.pixel;
    const auto covers = [&](const Box& tag) { return middle + reach > tag.top && middle - reach < tag.bottom; };
    if (middle - reach < area_.top || std::any_of(tags_.begin(), tags_.begin() + tag_count_, covers)) continue;
    const int gap = painter_.px(kLabelGap);
    const int left = y_on_right ? plot.right + gap : plot.left - gap - painter_.width_of(tick.label, font);
    painter_.text(left, middle, tick.label, {font, Ink::grey});
  }
}

void Axes::draw_names(const Axis& x_axis, const Axis& y_axis) {
  if (bare) return;
  const TextStyle style{painter_.font(kTextSize), Ink::grey};
  const int x_width = std::min(plot.width(), painter_.width_of(x_axis.label, style.font));
  painter_.text(plot.left + (plot.width() - x_width) / 2, plot.bottom + painter_.px(kAxisHeight + 6), x_axis.label,
                style, plot.width());
  const int room = area_.width() / 2;
  const int y_width = std::min(room, painter_.width_of(y_axis.label, style.font));
  const int margin = painter_.px(kMargin);
  painter_.text(y_on_right ? area_.right - margin - y_width : area_.left + margin,
                plot.top - painter_.px(kNameHeight - 4), y_axis.label, style, room);
}

void Axes::draw_level(int row, Colour colour) {
  painter_.clip(plot);
  painter_.dashes({plot.left, row, plot.right, row + painter_.hairline()}, colour, painter_.px(kDash));
}

Box Axes::y_tag_box(int row) const {
  const int height = painter_.px(kTagHeight);
  const int top = start_within(row, height, plot.top, plot.bottom);
  const int inset = painter_.px(2);
  if (y_on_right) return {plot.right + inset, top, area_.right - inset, top + height};
  return {area_.left + inset, top, plot.left - inset, top + height};
}

void Axes::draw_tag(const Box& box, std::string_view text, Ink ink) {
  const Font font = painter_.font(kTextSize);
  const int width = std::min(painter_.width_of(text, font), box.width());
  const int padding = std::min(painter_.px(kLabelGap - 2), (box.width() - width) / 2);
  painter_.clip(area_);
  painter_.rounded(box, ink, painter_.px(kCorner));
  painter_.text(box.left + padding, (box.top + box.bottom) / 2, text, {font, ink_over(ink)}, width);
}

bool Axes::draw_y_tag(int row, std::string_view text, Ink ink) {
  const Box box = y_tag_box(row);
  const auto overlaps = [&](const Box& tag) { return !tag.within(box).empty(); };
  if (bare || tag_count_ + 1 == tags_.size() || std::any_of(tags_.begin(), tags_.begin() + tag_count_, overlaps))
    return false;
  tags_[tag_count_++] = box;
  draw_tag(box, text, ink);
  return true;
}

Box Axes::box_of(const Region& region) const {
  const int thickness = painter_.hairline();
  // A band's top and bottom edges lie outside the plot.
  Box box{x.pixel(region.x.low), plot.top - thickness, x.pixel(region.x.high), plot.bottom + thickness};
  if (region.y) std::tie(box.top, box.bottom) = std::pair{y.pixel(region.y->high), y.pixel(region.y->low)};
  const int least_side = thickness * (region.y ? 3 : 1);
  return {box.left, box.top, std::max(box.right, box.left + least_side), std::max(box.bottom, box.top + least_side)};
}

void Axes::shade_regions(std::span<const Region> regions) {
  for (const Region& region : regions) painter_.tint(box_of(region), ink_of(region.hue), 2);
}

void Axes::draw_regions(std::span<const Region> regions) {
  const Font font = painter_.font(kTextSize - 1);
  painter_.clip(plot);
  space_.taken.clear();
  for (const Region& region : regions) {
    const Box box = box_of(region);
    if (box.within(plot).empty()) continue;
    const Ink ink = ink_of(region.hue);
    painter_.outline(box, painter_.palette().solid(ink), painter_.hairline());
    if (region.label.empty() || bare) continue;

    const int padding = painter_.px(4);
    const int width = std::min(painter_.width_of(region.label, font) + 2 * padding, plot.width());
    const int height = painter_.px(16);
    const int left = start_within(box.left + width / 2, width, plot.left, plot.right);
    const int top = std::max(box.top - height, plot.top);
    const Box tag{left, top, left + width, top + height};
    if (std::ranges::any_of(space_.taken, [&](const Box& other) { return !other.within(tag).empty(); })) continue;
    space_.taken.push_back(tag);
    painter_.fill(tag, painter_.palette().solid(ink));
    painter_.text(left + padding, top + height / 2, region.label, {font, ink_over(ink)}, width - 2 * padding);
  }
}

void Axes::draw_notice(std::string_view text) {
  const Font font = painter_.font(bare ? kTextSize - 2 : kTitleSize);
  const int width = std::min(painter_.width_of(text, font), plot.width());
  painter_.clip(plot);
  painter_.text(plot.left + (plot.width() - width) / 2, (plot.top + plot.bottom) / 2, text, {font, Ink::grey}, width);
}

void Axes::draw_stale(std::string_view text) {
  if (text.empty()) return;
  const int margin = painter_.px(bare ? 1 : kLabelGap);
  const int width = std::min(painter_.width_of(text, painter_.font(kTextSize)) + painter_.px(2 * kLabelGap - 4),
                             plot.width() - 2 * margin);
  const int left = plot.left + (plot.width() - width) / 2;
  const int top = plot.top + (bare ? margin : std::min(painter_.px(3.5 * kRowHeight), plot.height() / 2));
  draw_tag({left, top, left + width, top + painter_.px(kTagHeight + 2)}, text, Ink::orange);
}

std::optional<std::pair<int, int>> Axes::pointer(const Chart& chart) const {
  if (!chart.crosshair) return std::nullopt;
  const double column = chart.crosshair->x * painter_.ratio();
  const double row = chart.crosshair->y * painter_.ratio();
  if (!(column >= plot.left && column < plot.right && row >= plot.top && row < plot.bottom)) return std::nullopt;
  return std::pair{static_cast<int>(column), static_cast<int>(row)};
}

void Axes::draw_crosshair(int column, int row, std::string_view x_text, std::string_view y_text) {
  const Colour colour = painter_.palette().solid(Ink::grey);
  draw_level(row, colour);
  painter_.dashes({column, plot.top, column + painter_.hairline(), plot.bottom}, colour, painter_.px(kDash));
  if (bare) return;
  tags_[tag_count_++] = y_tag_box(row);
  draw_tag(y_tag_box(row), y_text, Ink::text);
  if (x_text.empty()) return;
  const int width = painter_.width_of(x_text, painter_.font(kTextSize)) + painter_.px(2 * kLabelGap - 4);
  const int left = start_within(column, width, area_.left, area_.right);
  const int top = plot.bottom + painter_.px((kAxisHeight - kTagHeight) / 2);
  x_tag_ = {left, top, left + width, top + painter_.px(kTagHeight)};
  draw_tag(x_tag_, x_text, Ink::text);
}

Geometry Axes::geometry() const {
  const double ratio = painter_.ratio();
  return {plot.left / ratio, plot.top / ratio, plot.width() / ratio, plot.height() / ratio, x.range(), y.range()};
}

}  // namespace warpglass::chart
