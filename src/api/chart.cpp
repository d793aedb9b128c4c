#include "warpglass/chart.h"

#include <fmt/core.h>

#include "api/boundary.hpp"
#include "api/chart_options.hpp"
#include "api/choices.hpp"
#include "api/gpu_need.hpp"
#include "chart/batch.hpp"

namespace warpglass::api {
namespace {

chart::Chart chart_of(const SharedChartSettings& settings, chart::Content content) {
  return {.title = settings.heading.title,
          .subtitle = settings.heading.subtitle,
          .content = std::move(content),
          .view = settings.viewpoint.view};
}

Result<chart::Content> candle_content(const warpglass_candle* first, std::size_t count,
                                      const SharedChartSettings& settings, const warpglass_chart_options* given) {
  const auto candles = candles_from(first, count);
  if (!candles) return candles.error();
  chart::Candles content{*candles, settings.viewpoint.indicators, settings.volume, settings.utc_offset};
  content.numbered = options_from(given).is_numbered != 0;
  content.log = settings.log;
  return chart::Content{std::move(content)};
}

Result<std::pair<chart::Axis, chart::Axis>> axes_from(const warpglass_chart_options* given) {
  const warpglass_chart_options options = options_from(given);
  Choices choices;
  const auto x = choices.of("x_scale", options.x_scale, chart::Scale::linear);
  const auto y = choices.of("y_scale", options.y_scale, chart::Scale::linear);
  if (!choices.status()) return choices.status().error();
  return std::pair{
      chart::Axis{.scale = x,
                  .label = text_or_empty(options.x_label),
                  .unit = text_or_empty(options.x_unit),
                  .utc_offset = std::chrono::seconds{options.utc_offset_s}},
      chart::Axis{.scale = y, .label = text_or_empty(options.y_label), .unit = text_or_empty(options.y_unit)}};
}

warpglass_status draw_one(const warpglass_chart_options* options, warpglass_buffer* picture,
                          FunctionRef<Result<chart::Content>(const SharedChartSettings&)> make_content) noexcept {
  return guarded([&]() -> Status {
    const auto settings = chart_settings_from(options);
    if (!settings) return settings.error();
    auto content = make_content(*settings);
    if (!content) return content.error();
    thread_local chart::Renderer renderer;
    const auto frame = renderer.render(chart_of(*settings, std::move(*content)), settings->viewpoint.options);
    return frame ? hand_over(std::string(frame->bytes), picture) : frame.error();
  });
}

Result<std::vector<std::string>> draw_batch(std::span<const warpglass_candle_list> lists,
                                            const warpglass_chart_options* options, const char* device) {
  const auto settings = chart_settings_from(options);
  if (!settings) return settings.error();
  const auto choice = gpu::parse_choice(device != nullptr ? device : "auto");
  if (!choice) return choice.error();
  std::vector<chart::Chart> charts;
  for (const warpglass_candle_list& list : lists) {
    auto content = candle_content(list.candles, list.count, *settings, options);
    if (!content) return content.error();
    charts.push_back(chart_of(*settings, std::move(*content)));
    if (list.title != nullptr) charts.back().title = list.title;
  }
  auto batch = chart::BatchRenderer{*choice}.render(charts, settings->viewpoint.options);
  if (!batch) return batch.error();
  std::vector<std::string> pictures;
  for (Result<std::string>& picture : batch->pictures) {
    if (!picture) return picture.error().while_doing(fmt::format("chart {}", pictures.size()));
    pictures.push_back(std::move(*picture));
  }
  return pictures;
}

}  // namespace
}  // namespace warpglass::api

using namespace warpglass;

warpglass_status warpglass_chart_candles(const warpglass_candle* candles, size_t count,
                                         const warpglass_chart_options* options, warpglass_buffer* picture) {
  return api::draw_one(options, picture, [&](const SharedChartSettings& settings) {
    return api::candle_content(candles, count, settings, options);
  });
}

warpglass_status warpglass_chart_batch(const warpglass_candle_list* lists, size_t count,
                                       const warpglass_chart_options* options, const char* device,
                                       warpglass_buffer* pictures) {
  return api::guarded_after([&] { return api::need_gpu_if(api::text_or_empty(device) == "cuda"); },
                            [&]() -> Status {
                              if (count > 0 && (lists == nullptr || pictures == nullptr))
                                return Error{"the lists or the pictures are null"};
                              auto drawn = api::draw_batch({lists, count}, options, device);
                              if (!drawn) return drawn.error();
                              Status status;
                              for (std::size_t at = 0; at < count && status; ++at)
                                status = api::hand_over(std::move((*drawn)[at]), pictures + at);
                              return status;
                            });
}

warpglass_status warpglass_chart_plot(const warpglass_series* series, size_t count,
                                      const warpglass_chart_options* options, warpglass_buffer* picture) {
  return api::draw_one(options, picture, [&](const SharedChartSettings&) -> Result<chart::Content> {
    const auto axes = api::axes_from(options);
    if (!axes) return axes.error();
    if (series == nullptr && count > 0) return Error{"the series are null"};
    chart::Plot plot{axes->first, axes->second};
    for (const warpglass_series& each : std::span{series, count}) {
      api::Choices choices;
      const auto mark = choices.of("mark", each.mark, chart::Mark::line);
      if (!choices.status()) return choices.status().error();
      if (each.y == nullptr && each.count > 0) return Error{"the values of a series are null"};
      plot.series.push_back({.name = api::text_or_empty(each.name),
                             .x = {each.x, each.x != nullptr ? each.count : 0},
                             .y = {each.y, each.count},
                             .mark = mark});
    }
    return chart::Content{std::move(plot)};
  });
}

warpglass_status warpglass_chart_heat_map(const float* values, size_t rows, size_t columns, const double* extent,
                                          const char* unit, const warpglass_chart_options* options,
                                          warpglass_buffer* picture) {
  return api::draw_one(options, picture, [&](const SharedChartSettings&) -> Result<chart::Content> {
    const auto axes = api::axes_from(options);
    if (!axes) return axes.error();
    std::size_t cells = 0;
    if (__builtin_mul_overflow(rows, columns, &cells) || cells == 0 || values == nullptr)
      return Error{"a heat map needs at least one value"};
    const std::array numbered{0.0, static_cast<double>(columns), 0.0, static_cast<double>(rows)};
    const double* edges = extent != nullptr ? extent : numbered.data();
    return chart::Content{chart::HeatMap{.values = {values, cells},
                                         .columns = columns,
                                         .x_extent = {edges[0], edges[1]},
                                         .y_extent = {edges[2], edges[3]},
                                         .x = axes->first,
                                         .y = axes->second,
                                         .value = {.unit = api::text_or_empty(unit)}}};
  });
}
