#pragma once

#include <deque>

#include "chart/chart.hpp"

namespace warpglass::pictures {

// A sheet that owns what its charts borrow.
struct Figure {
  chart::Sheet sheet;
  std::deque<std::vector<double>> numbers;
  std::deque<std::vector<std::string>> texts;

  std::span<const double> keep(std::vector<double> values) { return numbers.emplace_back(std::move(values)); }
  std::span<const std::string> keep(std::vector<std::string> values) { return texts.emplace_back(std::move(values)); }

  // One below the other.
  void stack(std::vector<chart::Chart> charts) {
    const auto count = static_cast<double>(charts.size());
    for (chart::Chart& chart : charts) {
      const auto above = static_cast<double>(sheet.panels.size());
      sheet.panels.push_back({std::move(chart), {}, {above / count, (above + 1) / count}});
    }
  }
};

// Where a recording's times lie on an x axis.
struct TimeAxis {
  Time origin;
  std::optional<WallTime> wall_origin;

  chart::Axis axis() const { return {wall_origin ? chart::Scale::time : chart::Scale::elapsed}; }
  double at(Time time) const {
    return seconds(time - origin + (wall_origin ? wall_origin->time_since_epoch() : Duration{}));
  }
  chart::Range over(TimeRange range) const { return {at(range.start), at(range.end)}; }
};

}  // namespace warpglass::pictures
