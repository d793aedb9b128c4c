#include "server/market/viewpoint.hpp"

#include <fmt/core.h>

#include "base/decimal.hpp"
#include "base/parse_named.hpp"
#include "base/text.hpp"
#include "net/url.hpp"

namespace warpglass {
namespace {

Result<std::pair<double, double>> parse_pair(std::string_view text) {
  const auto parts = split(text, ',');
  const auto first = parts.size() == 2 ? parse_double(parts[0]) : std::nullopt;
  const auto second = parts.size() == 2 ? parse_double(parts[1]) : std::nullopt;
  if (!first || !second) return Error{fmt::format("'{}' is not two numbers with a comma between", printable(text))};
  return std::pair{*first, *second};
}

Status set_size(Viewpoint& viewpoint, std::string_view text) {
  const auto size = chart::parse_size(text);
  if (!size) return size.error();
  viewpoint.options.size = *size;
  return {};
}

Status set_theme(Viewpoint& viewpoint, std::string_view text) {
  const auto theme = parse_named<chart::Theme>(text);
  if (!theme) return theme.error();
  viewpoint.options.theme = *theme;
  return {};
}

Status set_last(Viewpoint& viewpoint, std::string_view text) {
  const auto count = parse_double(text);
  if (!count) return Error{fmt::format("'{}' is not a number of candles", printable(text))};
  viewpoint.view = {.latest = *count};
  return chart::check(viewpoint.view);
}

Status set_range(Viewpoint& viewpoint, std::string_view text) {
  const auto range = parse_pair(text);
  if (!range) return range.error();
  viewpoint.view = {.x = chart::Range{range->first, range->second}};
  return chart::check(viewpoint.view);
}

Status set_indicators(Viewpoint& viewpoint, std::string_view text) {
  auto indicators = parse_indicators(text);
  if (!indicators) return indicators.error();
  viewpoint.indicators = std::move(*indicators);
  return {};
}

Status set_crosshair(Viewpoint& viewpoint, std::string_view text) {
  viewpoint.crosshair.reset();
  if (text.empty()) return {};
  const auto point = parse_pair(text);
  if (!point) return point.error();
  viewpoint.crosshair = chart::Point{point->first, point->second};
  return {};
}

struct ViewParameter {
  std::string_view name;
  Status (*set)(Viewpoint&, std::string_view);
};

constexpr auto kViewParameters = std::to_array<ViewParameter>({{"size", set_size},
                                                               {"theme", set_theme},
                                                               {"last", set_last},
                                                               {"range", set_range},
                                                               {"indicators", set_indicators},
                                                               {"crosshair", set_crosshair}});

}  // namespace

Result<Viewpoint> changed_by_query(Viewpoint viewpoint, std::string_view query) {
  const std::string target = "?" + std::string(query);
  for (const ViewParameter& parameter : kViewParameters) {
    const auto text = net::query_parameter(target, parameter.name);
    if (const Status set = text ? parameter.set(viewpoint, *text) : Status{}; !set)
      return set.error().while_doing(parameter.name);
  }
  return viewpoint;
}

Result<std::vector<chart::Indicator>> parse_indicators(std::string_view list) {
  std::vector<chart::Indicator> indicators;
  for (const std::string_view name : split(list, ',')) {
    if (trimmed(name).empty()) continue;
    const auto indicator = chart::parse_indicator(trimmed(name));
    if (!indicator) return indicator.error();
    indicators.push_back(*indicator);
  }
  if (const Status checked = chart::check(indicators); !checked) return checked.error();
  return indicators;
}

std::string indicator_name(const chart::Indicator& indicator) {
  std::string name{name_of(indicator.kind)};
  if (indicator.kind != chart::IndicatorKind::vwap) name += fmt::format(":{}", indicator.period);
  if (indicator.kind == chart::IndicatorKind::bollinger) name += fmt::format(":{}", indicator.deviations);
  return name;
}

}  // namespace warpglass
