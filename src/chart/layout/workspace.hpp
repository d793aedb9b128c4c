#pragma once

#include "chart/layout/outline.hpp"
#include "chart/layout/time_ticks.hpp"
#include "chart/renderer.hpp"

namespace warpglass::chart {

// The memory that laying out needs, kept from one frame to the next.
struct Workspace {
  Painter painter;
  std::vector<Tick> x_ticks;
  std::vector<Tick> y_ticks;
  TimeTicks time_ticks;
  std::vector<Outline> outlines;
  std::array<Trace, 2> traces;
  std::vector<double> indicator_lines;
  std::vector<float> heat_pixels;
  std::vector<float> heat_row;
  std::vector<std::pair<std::size_t, std::size_t>> heat_columns;
  std::vector<bool> occupied;
  std::vector<Box> taken;
};

// Each draws a chart into an area of the painter's scene.
Result<Geometry> lay_out(Workspace& space, const Chart& chart, const Candles& candles, const Box& area);
Result<Geometry> lay_out(Workspace& space, const Chart& chart, const Plot& plot, const Box& area);
Result<Geometry> lay_out(Workspace& space, const Chart& chart, const HeatMap& map, const Box& area);
Result<Geometry> lay_out(Workspace& space, const Chart& chart, const Bars& content, const Box& area);

// Each makes a whole scene.
Result<Geometry> lay_out(Workspace& space, const Chart& chart, const Options& options, Scene& scene);
Result<Geometry> lay_out(Workspace& space, const Sheet& sheet, const Options& options, Scene& scene);

}  // namespace warpglass::chart
