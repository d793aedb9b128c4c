#pragma once

#include "chart/chart.hpp"
#include "chart/options.hpp"

namespace warpglass {

// How one viewer sees a chart.
struct Viewpoint {
  chart::Options options;
  chart::View view;
  std::vector<chart::Indicator> indicators;
  std::optional<chart::Point> crosshair;
};

// With the changes of a query such as "size=800x400@2&last=100", which is what both addresses and viewers' messages
// hold. Names that it does not know are ignored.
Result<Viewpoint> changed_by_query(Viewpoint viewpoint, std::string_view query);

// "sma:20,vwap", or nothing for none.
Result<std::vector<chart::Indicator>> parse_indicators(std::string_view list);
std::string indicator_name(const chart::Indicator& indicator);

}  // namespace warpglass
