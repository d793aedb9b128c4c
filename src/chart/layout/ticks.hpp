#pragma once

#include <vector>

#include "chart/layout/label.hpp"
#include "chart/layout/ruler.hpp"

namespace warpglass::chart {

struct Tick {
  int pixel = 0;
  Label label;
  bool strong = false;  // where a larger unit of time begins
};

// The smallest of 1, 2, 5, 10, 20... that is at least this.
double round_step(double least_step);

// Round values about `spacing` pixels apart, or further. For any scale but time.
void value_ticks(const Axis& axis, const Ruler& ruler, double spacing, std::vector<Tick>& ticks);
// The multiples of a step, from `lowest` up.
void step_ticks(const Ruler& ruler, double step, const Notation& notation, double lowest, std::vector<Tick>& ticks);

// For prices on a log axis: round values, each larger than the last by about this share.
void growing_ticks(const Ruler& ruler, double growth, const Notation& notation, std::vector<Tick>& ticks);
// One value, somewhat more exactly than the ticks around it.
Label written_on(const Axis& axis, const Ruler& ruler, double value);

}  // namespace warpglass::chart
