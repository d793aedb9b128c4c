#include <fmt/core.h>

#include <cmath>

#include "base/units.hpp"
#include "chart/renderer.hpp"
#include "report/pictures/activity.hpp"
#include "report/pictures/series.hpp"
#include "report/time_parts.hpp"

namespace warpglass {
namespace {

using pictures::Figure;

constexpr std::size_t kPicturedFindings = 3;
constexpr std::size_t kPicturedKernels = 10;
constexpr std::size_t kMostStepBars = 12;
constexpr std::size_t kRooflineKernels = 20;
constexpr std::size_t kLabelledKernels = 8;
constexpr std::size_t kPicturedNameWidth = 44;
constexpr std::int64_t kStepsAroundExample = 4;
constexpr double kChartsShare = 0.62;  // of the width; the bars have the rest

std::vector<std::string> verdict_notes(const Analysis& analysis) {
  std::vector<std::string> notes;
  for (const Finding& finding :
       std::span{analysis.findings}.first(std::min(analysis.findings.size(), kPicturedFindings))) {
    if (!notes.empty()) {
      notes.push_back("Also: " + finding.summary);
      continue;
    }
    if (!finding.evidence.empty()) notes.push_back("Evidence: " + finding.evidence.front());
    notes.push_back("Try: " + finding.advice);
  }
  const std::int64_t lost = analysis.count_of(ProblemKind::dropped) + analysis.count_of(ProblemKind::unreadable);
  if (lost > 0) notes.push_back("Lost: " + count_of(lost, "event", "events"));
  if (analysis.count_of(ProblemKind::truncated) > 0) notes.emplace_back("The recording was cut short.");
  return notes;
}

// A few steps around the first finding's example, or else around the middle of the steady part.
Result<chart::Chart> example_chart(const Reader& recording, const Analysis& analysis, Figure& figure) {
  const Judged& judged = *analysis.judged;
  const Finding* finding = analysis.findings.empty() || !analysis.findings[0].example ? nullptr : &analysis.findings[0];
  const DeviceId device = finding && is_set(finding->device) ? finding->device : judged.device;
  TimeRange range = judged.range;
  if (finding) range = {std::min(range.start, finding->example->start), std::max(range.end, finding->example->end)};
  if (analysis.steps) {
    const TimeRange focus = finding ? *finding->example : range;
    const Duration wanted =
        std::max(analysis.steps->times.median * kStepsAroundExample, finding ? focus.length() * 2 : Duration{});
    const Duration length = std::min(wanted, range.length());
    range.start = std::clamp(focus.start + (focus.length() - length) / 2, range.start, range.end - length);
    range.end = range.start + length;
  }
  const pictures::TimeAxis axis{analysis.origin};
  auto chart = pictures::activity_chart(recording, device, range, axis, figure);
  if (!chart) return chart;
  chart->subtitle = recording.catalog().devices[device].name;
  if (finding) {
    std::get<chart::Plot>(chart->content)
        .regions.push_back({axis.over(*finding->example), {}, std::string{name_of(finding->cause)}, chart::Hue::red});
  }
  return chart;
}

chart::Chart time_bars(const Analysis& analysis, const IdleFacts& idle) {
  constexpr std::array kHuesOfWork{chart::Hue::blue, chart::Hue::purple, chart::Hue::orange};
  const TimeAccount& time = analysis.judged->time;
  const std::int64_t steps = analysis.steps ? analysis.steps->count : 1;
  chart::Bars bars;
  for (const TimePart& part : time_parts(time, idle)) {
    const double share = fraction(part.time, time.known());
    bars.bars.push_back({part.label, share, format_percent(share) + "   " + format_duration(part.time / steps),
                         part.work ? kHuesOfWork[static_cast<std::size_t>(*part.work)] : chart::Hue::red});
  }
  if (!analysis.steps) return {.title = "Where the time goes", .content = std::move(bars)};
  return {"Where a step goes",
          fmt::format("{} of {}", count_of(steps, "step", "steps"), format_duration(analysis.steps->times.mean)),
          std::move(bars)};
}

bool is_blamed(const Analysis& analysis, const Kernel& kernel) {
  return std::ranges::any_of(analysis.findings, [&](const Finding& finding) { return finding.kernel == kernel.name; });
}

chart::Chart kernel_bars(const Analysis& analysis) {
  Duration all{};
  for (const Kernel& kernel : analysis.kernels.table) all += kernel.durations.total;
  chart::Bars bars;
  for (const Kernel& kernel : analysis.kernels.table) {
    if (bars.bars.size() == kPicturedKernels) break;
    const double share = fraction(kernel.durations.total, all);
    bars.bars.push_back({short_kernel_name(kernel.name, kPicturedNameWidth), share,
                         format_percent(share) + "   " + format_duration(kernel.durations.total),
                         is_blamed(analysis, kernel) ? chart::Hue::red : chart::Hue::blue});
  }
  return {"Top kernels", "of " + format_count(std::ssize(analysis.kernels.table)), std::move(bars)};
}

std::optional<chart::Chart> roofline_chart(const Analysis& analysis, Figure& figure) {
  const DeviceId device = analysis.judged->device;
  if (index_of(device) >= analysis.kernels.peaks.size()) return std::nullopt;
  const Peaks& peaks = analysis.kernels.peaks[index_of(device)];
  std::vector<const Kernel*> placed;
  for (const Kernel& kernel : analysis.kernels.table) {
    const bool has_place =
        kernel.device == device && kernel.roofline && kernel.roofline->flops_per_byte().value_or(0) > 0;
    if (has_place && placed.size() < kRooflineKernels) placed.push_back(&kernel);
  }
  if (placed.empty() || !peaks.memory_bytes_per_second) return std::nullopt;

  const double bandwidth = peaks.memory_bytes_per_second->value;
  const std::array ceilings{std::tuple{peaks.tensor_flops, "Tensor cores", chart::Hue::green},
                            std::tuple{peaks.fp32_flops, "FP32", chart::Hue::grey}};
  std::vector<double> intensities;
  intensities.reserve(placed.size() + ceilings.size());
  for (const Kernel* kernel : placed) intensities.push_back(*kernel->roofline->flops_per_byte());
  for (const auto& [peak, name, hue] : ceilings) {
    if (peak) intensities.push_back(peak->value / bandwidth);
  }
  const double low = std::ranges::min(intensities) / 4;
  const double high = std::ranges::max(intensities) * 4;
  chart::Plot plot{{chart::Scale::log, "FLOP for each byte"}, {.scale = chart::Scale::log, .unit = "FLOP/s"}};
  for (const auto& [peak, name, hue] : ceilings) {
    if (!peak) continue;
    plot.series.push_back({.name = name,
                           .x = figure.keep(std::vector{low, peak->value / bandwidth, high}),
                           .y = figure.keep(std::vector{low * bandwidth, peak->value, peak->value}),
                           .hue = hue});
  }
  for (std::size_t at = 0; at < placed.size(); ++at) {
    const Kernel& kernel = *placed[at];
    const double radius = 3 + 7 * std::sqrt(fraction(kernel.durations.total, placed[0]->durations.total));
    plot.series.push_back({.x = figure.keep(std::vector{intensities[at]}),
                           .y = figure.keep(std::vector{*kernel.roofline->flops_per_second}),
                           .mark = chart::Mark::points,
                           .hue = is_blamed(analysis, kernel) ? chart::Hue::red : chart::Hue::blue,
                           .labels = figure.keep(std::vector{
                               at < kLabelledKernels ? short_kernel_name(kernel.name, kPicturedNameWidth) : ""}),
                           .radii = figure.keep(std::vector{radius})});
  }
  // Nothing is to cover the kernels that the findings are about.
  const auto is_red = [](const chart::Series& series) { return series.hue == chart::Hue::red; };
  std::ranges::stable_sort(plot.series, {}, is_red);
  const bool estimated =
      std::ranges::any_of(placed, [](const Kernel* kernel) { return !kernel->roofline->from_shapes; });
  return chart::Chart{"Roofline", estimated ? "FLOP/s from counters are upper bounds" : "from the operators' shapes",
                      std::move(plot)};
}

chart::Chart step_chart(const Analysis& analysis, Figure& figure) {
  const auto each = static_cast<double>(analysis.steps->steps_in_each);
  std::vector<double> lengths;
  lengths.reserve(analysis.steps->counted.size());
  for (const Step& step : analysis.steps->counted) lengths.push_back(seconds(step.duration()) / each);
  if (lengths.size() <= kMostStepBars) {
    chart::Bars bars;
    for (const double length : lengths) {
      const Duration time{std::llround(length * 1e9)};
      bars.bars.push_back({fmt::format("Step {}", bars.bars.size() + 1), length, format_duration(time)});
    }
    return {.title = "Time of each step", .content = std::move(bars)};
  }
  const chart::Series series{
      .y = figure.keep(std::move(lengths)), .x_start = 1, .x_step = each, .mark = chart::Mark::area};
  return {.title = "Time of each step", .content = chart::Plot{{}, {.unit = "s", .from_zero = true}, {series}}};
}

// The sensor behind the first finding, where it has one.
std::optional<chart::Chart> sensor_chart(const Reader& recording, const Analysis& analysis, Figure& figure) {
  if (analysis.findings.empty()) return std::nullopt;
  const Cause cause = analysis.findings.front().cause;
  if (cause != Cause::throttled && cause != Cause::memory_growth) return std::nullopt;
  const Sensor sensor = cause == Cause::throttled ? Sensor::sm_clock : Sensor::memory_used;
  if (!find_reading(analysis.totals.sources, analysis.judged->device, sensor)) return std::nullopt;
  const SeriesSelection selection{.names = {std::string{info_of(sensor).name}},
                                  .range = analysis.window.value_or(TimeRange{})};
  auto charts = pictures::series_charts(recording, selection, figure);
  return charts ? std::optional{std::move(charts->front())} : std::nullopt;
}

void add_row(Figure& figure, std::vector<chart::Chart> charts, chart::Chart bars, chart::Range down) {
  const double width = charts.empty() ? 0 : kChartsShare / static_cast<double>(charts.size());
  double left = 0;
  for (chart::Chart& chart : charts) {
    figure.sheet.panels.push_back({std::move(chart), {left, left + width}, down});
    left += width;
  }
  figure.sheet.panels.push_back({std::move(bars), {left, 1}, down});
}

Status add_traced_panels(const Reader& recording, const Analysis& analysis, const IdleFacts& idle, Figure& figure) {
  auto example = example_chart(recording, analysis, figure);
  if (!example) return example.error();
  std::vector<chart::Chart> upper{std::move(*example)};
  std::vector<chart::Chart> lower;
  if (auto sensor = sensor_chart(recording, analysis, figure)) {
    upper.push_back(std::move(*sensor));
  }
  const std::optional<chart::Chart> roofline = roofline_chart(analysis, figure);
  if (roofline) lower.push_back(*roofline);
  const bool steps_differ = analysis.steps && (analysis.steps->stalls || analysis.steps->change);
  if (analysis.steps && (!roofline || (steps_differ && upper.size() == 1))) {
    (roofline ? upper : lower).push_back(step_chart(analysis, figure));
  }
  constexpr double kUpperShare = 0.45;
  add_row(figure, std::move(upper), time_bars(analysis, idle), {0, kUpperShare});
  add_row(figure, std::move(lower), kernel_bars(analysis), {kUpperShare, 1});
  return {};
}

}  // namespace

Result<std::string> verdict_picture(const Reader& recording, const Analysis& analysis, const chart::Options& options) {
  Figure figure{{analysis.verdict, verdict_notes(analysis)}};
  if (const IdleFacts* idle = analysis.judged ? analysis.idle_on(analysis.judged->device) : nullptr) {
    if (const Status status = add_traced_panels(recording, analysis, *idle, figure); !status) return status.error();
  } else {
    auto charts = pictures::series_charts(recording, {.range = analysis.window.value_or(TimeRange{})}, figure);
    if (!charts) return charts.error();
    figure.stack(std::move(*charts));
  }
  return chart::render(figure.sheet, options);
}

}  // namespace warpglass
