#include "report/pictures/activity.hpp"

#include "analysis/coverage.hpp"
#include "analysis/totals/time_account.hpp"
#include "report/pictures/series.hpp"

namespace warpglass::pictures {
namespace {

constexpr std::int64_t kActivitySlices = 200;

struct ActivityLine {
  const char* name;
  Duration TimeAccount::*time;
  chart::Hue hue;
};
constexpr std::array<ActivityLine, 3> kActivityLines{
    {{"Compute", &TimeAccount::compute, chart::Hue::blue},
     {"Communication alone", &TimeAccount::exposed_communication, chart::Hue::purple},
     {"Copies alone", &TimeAccount::exposed_copy, chart::Hue::orange}}};

template <class Visit>
Status for_each_work(const Reader& recording, DeviceId device, TimeRange range, Visit visit) {
  const Catalog& catalog = recording.catalog();
  Query query{range};
  for (const Track& track : catalog.tracks) {
    if (track.device == device) query.tracks.push_back(catalog.tracks.id_of(track));
  }
  if (query.tracks.empty()) return {};
  return for_each_row(recording.spans(query), [&](const Span& span) {
    if (is_device_work(span.kind))
      visit(span, TimeRange{std::max(span.start, range.start), std::min(span.end(), range.end)});
  });
}

}  // namespace

Result<std::optional<TimeRange>> working_range(const Reader& recording, DeviceId device, TimeRange range) {
  std::optional<TimeRange> working;
  const Status status = for_each_work(recording, device, range, [&](const Span&, TimeRange work) {
    working = working ? TimeRange{working->start, std::max(working->end, work.end)} : work;
  });
  if (!status) return status.error();
  return working;
}

Result<chart::Chart> activity_chart(const Reader& recording, DeviceId device, TimeRange range, const TimeAxis& axis,
                                    Figure& figure) {
  const Duration slice = range.length() / kActivitySlices + Duration{1};
  const Vocabulary words{recording.catalog()};
  TimeSweep sweep{device_coverage(recording.catalog(), device).blind};
  sweep.add(Work::compute, {range.start, range.start});  // so that it counts from here
  std::vector<TimeAccount> slices;
  TimeAccount counted;
  const auto count_until = [&](Time time) {
    while (range.start + slice * (std::ssize(slices) + 1) <= time) {
      const TimeAccount total = sweep.advance_to(range.start + slice * (std::ssize(slices) + 1));
      slices.push_back(total - std::exchange(counted, total));
    }
  };
  const Status status = for_each_work(recording, device, range, [&](const Span& span, TimeRange work) {
    count_until(work.start);
    sweep.add(words.work_of(span), work);
  });
  if (!status) return status.error();
  count_until(range.end);

  chart::Plot plot{.x = axis.axis(), .y = {.unit = "%", .from_zero = true}, .last_values = false};
  for (const ActivityLine& line : kActivityLines) {
    if (line.time != &TimeAccount::compute && counted.*line.time == Duration{}) continue;
    std::vector<double> shares;
    shares.reserve(slices.size());
    for (const TimeAccount& time : slices) {
      shares.push_back(time.unknown > time.known() ? chart::kAbsent : 100 * fraction(time.*line.time, time.known()));
    }
    plot.series.push_back({.name = line.name,
                           .y = figure.keep(std::move(shares)),
                           .x_start = axis.at(range.start + slice / 2),
                           .x_step = seconds(slice),
                           .mark = chart::Mark::area,
                           .hue = line.hue});
  }
  return chart::Chart{.title = "Work on " + device_label(recording.catalog(), device),
                      .content = std::move(plot),
                      .view = {.y = chart::Range{-1, 108}}};
}

}  // namespace warpglass::pictures
