#include "analysis/origin.hpp"
#include "chart/renderer.hpp"
#include "report/pictures/activity.hpp"
#include "report/pictures/series.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kMostActivityCharts = 8;

// What there is to show of a trace that has no sensors.
Result<std::vector<chart::Chart>> activity_charts(const Reader& recording, const SeriesSelection& selection,
                                                  pictures::Figure& figure) {
  const pictures::TimeAxis axis{start_of(recording)};
  const auto range = pictures::selected_range(selection, axis.origin);
  if (!range) return range.error();
  std::vector<chart::Chart> charts;
  for (const Device& device : recording.catalog().devices) {
    if (device.index != selection.device.value_or(device.index) || charts.size() == kMostActivityCharts) continue;
    const DeviceId id = recording.catalog().devices.id_of(device);
    auto working = pictures::working_range(recording, id, *range);
    if (!working) return working.error();
    if (!*working) continue;
    TimeRange shown = **working;
    if (selection.last) shown.start = std::max(shown.start, shown.end - *selection.last);
    auto chart = pictures::activity_chart(recording, id, shown, axis, figure);
    if (!chart) return chart.error();
    charts.push_back(std::move(*chart));
  }
  if (charts.empty()) charts.push_back({.content = chart::Plot{}});
  return charts;
}

}  // namespace

Result<std::string> series_picture(const Reader& recording, const SeriesSelection& selection,
                                   const chart::Options& options) {
  if (const Status status = check(options.size); !status) return status.error();
  pictures::Figure figure{{.title = selection.title}};
  auto charts = pictures::series_charts(recording, selection, figure);
  if (charts && charts->empty()) charts = activity_charts(recording, selection, figure);
  if (!charts) return charts.error();
  figure.stack(std::move(*charts));
  return chart::render(figure.sheet, options);
}

}  // namespace warpglass
