#pragma once

// What surrounds the data in every kind of chart.

#include "chart/layout/workspace.hpp"

namespace warpglass::chart {

// In CSS pixels.
inline constexpr double kTextSize = 12;
inline constexpr double kMargin = 12;
inline constexpr double kRowHeight = 22;
inline constexpr double kAxisHeight = 28;
inline constexpr double kLabelGap = 8;
inline constexpr double kTagHeight = 20;
inline constexpr double kRowSpacing = 42;     // between the ticks of the y axis, at least
inline constexpr double kColumnSpacing = 84;  // of the x axis

// Too small for axes and headings, as a sparkline is.
bool is_bare(const Painter& painter, const Box& area);
Status check_view(const View& view, const Axis& x, const Axis& y);

// Writes pieces of text from left to right.
struct TextRow {
  Painter& painter;
  int left;
  int middle;
  int right;

  // A piece that does not fit is left out, with all that follow. `gap` is in CSS pixels.
  void put(std::string_view text, Ink ink, double gap);
  void put_named(std::string_view name, std::string_view value, Ink ink);
  // The title and the subtitle, cut to fit.
  void put_heading(const Chart& chart);
};

// A plot with its axes.
class Axes {
 public:
  Axes(Workspace& space, const Box& area);

  // How wide an axis must be for the ticks in the workspace, and for a tag.
  int y_axis_width(std::string_view tag = {}) const;
  // How much room the x axis takes below the plot, and a named y axis above it.
  int x_axis_height(const Axis& axis) const;
  int y_name_height(const Axis& axis) const;
  void choose_x_ticks(const Axis& axis);
  void choose_y_ticks(const Axis& axis);

  void draw_grid();
  void draw_axes();
  void draw_names(const Axis& x_axis, const Axis& y_axis);
  // A dashed line across the plot.
  void draw_level(int row, Colour colour);
  // A value on the y axis. Call it before draw_axes, which leaves out the labels that it would cover. Returns false,
  // and draws nothing, where there is a tag already.
  bool draw_y_tag(int row, std::string_view text, Ink ink);
  // The shade goes under the data, and the edges and labels over it.
  void shade_regions(std::span<const Region> regions);
  void draw_regions(std::span<const Region> regions);
  void draw_notice(std::string_view text);
  void draw_stale(std::string_view text);

  // The pixel under the chart's crosshair, if that is in the plot.
  std::optional<std::pair<int, int>> pointer(const Chart& chart) const;
  // After the tags, and before draw_axes.
  void draw_crosshair(int column, int row, std::string_view x_text, std::string_view y_text);

  Geometry geometry() const;

  Box plot;
  Ruler x;
  Ruler y;
  bool y_on_right = false;
  bool bare = false;

 private:
  void draw_tag(const Box& box, std::string_view text, Ink ink);
  Box box_of(const Region& region) const;
  Box y_tag_box(int row) const;
  void draw_x_labels();
  void draw_y_labels();

  Workspace& space_;
  Painter& painter_;
  Box area_;
  std::array<Box, 8> tags_{};
  std::size_t tag_count_ = 0;
  Box x_tag_;
};

}  // namespace warpglass::chart
