#include "chart/layout/furniture.hpp"

namespace warpglass::chart {
namespace {

constexpr int kMostWrappedLines = 3;

bool needs_heat(const Chart& chart) { return std::holds_alternative<HeatMap>(chart.content); }

Result<Geometry> lay_out_in(Workspace& space, const Chart& chart, const Box& area) {
  if (const Status status = check(chart.view); !status) return status.error();
  return std::visit([&](const auto& content) { return lay_out(space, chart, content, area); }, chart.content);
}

// Returns where the next line begins.
int put_wrapped(Painter& painter, std::string_view text, const TextStyle& style, const Box& room, int top) {
  const int height = style.font.pixels * 3 / 2;
  for (int line = 1; !text.empty() && top + height <= room.bottom; ++line, top += height) {
    std::size_t length = text.size();
    const std::size_t fits = painter.fitting(text, style.font, room.width());
    if (fits < text.size() && line < kMostWrappedLines && top + 2 * height <= room.bottom) {
      const std::size_t space = text.rfind(' ', fits);
      length = space == std::string_view::npos ? fits : space;
    }
    painter.text(room.left, top + height / 2, text.substr(0, length), style, room.width());
    text.remove_prefix(std::min(text.find_first_not_of(' ', length), text.size()));
  }
  return top;
}

// Returns where the panels begin.
int put_sheet_heading(Painter& painter, const Sheet& sheet) {
  const Box whole = painter.whole();
  if (is_bare(painter, whole) || (sheet.title.empty() && sheet.notes.empty())) return 0;
  const int margin = painter.px(kMargin);
  const Box room{margin, margin, whole.right - margin, whole.bottom * 2 / 5};
  int top = put_wrapped(painter, sheet.title, {painter.font(17, true), Ink::text}, room, room.top);
  for (const std::string& note : sheet.notes) {
    top = put_wrapped(painter, note, {painter.font(kTextSize + 1), Ink::grey}, room, top + painter.px(2));
  }
  return top + painter.px(kLabelGap);
}

}  // namespace

Result<Geometry> lay_out(Workspace& space, const Chart& chart, const Options& options, Scene& scene) {
  if (const Status status = check(options.size); !status) return status.error();
  space.painter.begin(scene, Palette::of(options.theme, needs_heat(chart)), options.size);
  return lay_out_in(space, chart, space.painter.whole());
}

Result<Geometry> lay_out(Workspace& space, const Sheet& sheet, const Options& options, Scene& scene) {
  if (const Status status = check(options.size); !status) return status.error();
  Painter& painter = space.painter;
  painter.begin(scene, Palette::of(options.theme, std::ranges::any_of(sheet.panels, needs_heat, &Panel::chart)),
                options.size);
  const int top = put_sheet_heading(painter, sheet);
  const auto place = [](double share, int from, int to) {
    return from + static_cast<int>(std::lround(share * (to - from)));
  };
  const auto is_share = [](Range range) { return range.low >= 0 && range.low < range.high && range.high <= 1 + 1e-9; };
  Result<Geometry> geometry = Geometry{};
  for (const Panel& panel : sheet.panels) {
    if (!is_share(panel.across) || !is_share(panel.down)) return Error{"a panel's place must lie between 0 and 1"};
    const Box area{place(panel.across.low, 0, scene.width), place(panel.down.low, top, scene.height),
                   place(panel.across.high, 0, scene.width), place(panel.down.high, top, scene.height)};
    if (area.empty()) continue;
    geometry = lay_out_in(space, panel.chart, area);
    if (!geometry) break;
    painter.clip(area);
    const Colour border = painter.palette().border();
    if (area.top > 0) painter.fill({area.left, area.top, area.right, area.top + painter.hairline()}, border);
    if (area.left > 0) painter.fill({area.left, area.top, area.left + painter.hairline(), area.bottom}, border);
  }
  return geometry;
}

}  // namespace warpglass::chart
