#pragma once

// The sections of a frame. Each draws what fits in the area that it is given.

#include "cli/top/view.hpp"

namespace warpglass::top {

// Below this width, margins and spaces give way to figures.
inline constexpr int kNarrowWidth = 64;

void draw_title_bar(Canvas& canvas, Rect area, const Model& model, const View& view);
void draw_keys(Canvas& canvas, Rect area, const Model& model, const View& view);
std::vector<Line> help_lines(const Model& model);

// A row of titles, and a row for each device.
void draw_devices(Canvas& canvas, Rect area, const Model& model, const View& view);

// The chosen device's graphs and, where there is room, its neighbours'. A heading and an axis take two more rows.
int graph_count(const Model& model, const View& view);
void draw_graphs(Canvas& canvas, Rect area, const Model& model, const View& view);
// One row of history, of the truest activity that the device gives.
Line sparkline(const Model& model, const View& view, const DeviceSnapshot& device, int width);

// A heading and a row of titles take two more rows. Returns how far the list can scroll.
int process_count(const Model& model, const View& view);
int draw_processes(Canvas& canvas, Rect area, const Model& model, const View& view);

// Each sick device's worst finding and its action, the worst device first, in at most so many rows.
std::vector<Line> alert_lines(const Model& model, Size room);
// Every finding and every sensor of one device.
std::vector<Line> detail_lines(const Model& model, int device, int width);

}  // namespace warpglass::top
