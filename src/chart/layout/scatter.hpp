#pragma once

#include "chart/layout/furniture.hpp"

namespace warpglass::chart {

void draw_points(Workspace& space, const Axes& axes, const Series& series, Ink ink);
// After every series' points, which the labels keep clear of.
void draw_point_labels(Workspace& space, const Axes& axes, std::span<const Series> all);

}  // namespace warpglass::chart
