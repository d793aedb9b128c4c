#include "report/pictures/series.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "analysis/origin.hpp"
#include "base/near_name.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "model/sensor_table.hpp"

namespace warpglass::pictures {
namespace {

constexpr std::size_t kMostUnits = 8;
constexpr std::size_t kMostLines = 512;
constexpr std::size_t kUsualLines = 4;
constexpr Duration kSurveyResolution = std::chrono::seconds{1};
constexpr std::int64_t kBucketsAcross = 4096;
constexpr int kGapRatio = 4;

using Buckets = std::map<SeriesId, std::vector<Rollup>>;

DeviceId device_of(const Catalog& catalog, SeriesId id) { return catalog.sources[catalog.series[id].source].device; }

// By device. Unless names are asked for, the host's processor is left out when there is a GPU.
Result<std::vector<SeriesId>> candidates(const Reader& recording, const SeriesSelection& selection) {
  const Catalog& catalog = recording.catalog();
  const auto is_wanted = [&](const Device& device) { return device.index == selection.device; };
  if (selection.device && !is_set(catalog.devices.find(is_wanted))) {
    return Error{fmt::format("the recording has no GPU {}", *selection.device)};
  }
  std::vector<SeriesId> ids;
  for (const Series& series : catalog.series) {
    const DeviceId device = catalog.sources[series.source].device;
    if (!selection.device || !is_set(device) || is_wanted(catalog.devices[device]))
      ids.push_back(catalog.series.id_of(series));
  }
  const auto of_cpu = [&](SeriesId id) { return is_host_processor(catalog.devices[device_of(catalog, id)]); };
  if (selection.names.empty() && !std::ranges::all_of(ids, of_cpu)) std::erase_if(ids, of_cpu);
  std::ranges::stable_sort(ids, {}, [&](SeriesId id) {
    const Device& device = catalog.devices[device_of(catalog, id)];
    return std::tuple{is_host_processor(device), device.host, device.index};
  });
  return ids;
}

std::vector<std::string> telling_names(const Catalog& catalog, std::span<const SeriesId> ids) {
  std::vector<std::string> names;
  std::set<DeviceId> devices;
  const auto add_if_read = [&](std::string_view name) {
    const auto is_read = [&](SeriesId id) {
      return catalog.series[id].name == name && catalog.series[id].absent.empty();
    };
    const bool add = std::ranges::any_of(ids, is_read) && std::ranges::find(names, name) == names.end();
    if (add) names.emplace_back(name);
    return add;
  };
  const auto add_sensor = [&](Sensor sensor) { return add_if_read(info_of(sensor).name); };
  for (const SeriesId id : ids) devices.insert(device_of(catalog, id));
  devices.erase(DeviceId{});

  if (!add_sensor(Sensor::sm_active)) add_sensor(Sensor::busy);
  if (devices.size() == 1) {
    add_sensor(Sensor::tensor_active);
    add_sensor(Sensor::dram);
  }
  for (const Sensor sensor : {Sensor::power, Sensor::temperature, Sensor::memory_used}) add_sensor(sensor);
  if (!names.empty()) return names;
  for (const SeriesId id : ids) {
    if (names.size() < kUsualLines) add_if_read(catalog.series[id].name);
  }
  return names;
}

Error unknown_series(const Catalog& catalog, std::span<const SeriesId> ids, std::string_view name) {
  std::set<std::string_view> known;
  for (const SeriesId id : ids) known.insert(catalog.series[id].name);
  if (known.empty())
    return {fmt::format("there is no series \"{}\": no sensor or counter was recorded", printable(name))};
  return {fmt::format("there is no series \"{}\"", printable(name)),
          printable(suggestion_for(name, std::vector<std::string_view>{known.begin(), known.end()}))};
}

// In the order of the names.
Result<std::vector<SeriesId>> chosen_series(const Reader& recording, const SeriesSelection& selection) {
  const Catalog& catalog = recording.catalog();
  const auto all = candidates(recording, selection);
  if (!all) return all.error();
  std::vector<SeriesId> chosen;
  for (const std::string& name : selection.names.empty() ? telling_names(catalog, *all) : selection.names) {
    const auto has_name = [&](SeriesId id) { return catalog.series[id].name == name; };
    if (std::ranges::any_of(chosen, has_name)) continue;
    if (std::ranges::none_of(*all, has_name)) return unknown_series(catalog, *all, name);
    std::ranges::copy_if(*all, std::back_inserter(chosen), has_name);
  }
  if (chosen.size() <= kMostLines) return chosen;
  return Error{fmt::format("that would be {} lines, and a picture takes at most {}", chosen.size(), kMostLines),
               "choose one GPU, or fewer series"};
}

// From the first sample to about the last.
Result<TimeRange> sampled_range(const Reader& recording, const Query& query) {
  const auto coarse = recording.sample_rollups(query, kSurveyResolution);
  if (!coarse) return coarse.error();
  if (coarse->empty()) return TimeRange{query.range.start, query.range.start};
  const auto [first, last] = std::ranges::minmax(*coarse, {}, &Rollup::start);
  return TimeRange{std::max(first.start, query.range.start),
                   std::min(last.start + bucket_width_for(kSurveyResolution), query.range.end)};
}

// Amounts become rates, which needs each sample's own length.
Result<Buckets> read_buckets(const Reader& recording, Query query, Duration width) {
  Query amounts{.range = query.range};
  const auto is_amount = [&](SeriesId id) { return recording.catalog().series[id].kind == SeriesKind::amount; };
  std::ranges::copy_if(query.series, std::back_inserter(amounts.series), is_amount);
  std::erase_if(query.series, is_amount);

  auto rollups = query.series.empty() ? std::vector<Rollup>{} : recording.sample_rollups(query, width);
  if (!rollups) return rollups.error();
  RollupBuilder rates{width, query.range};
  if (!amounts.series.empty()) {
    const Status status = for_each_row(recording.samples(amounts), [&](Sample sample) {
      for (SeriesValue& value : sample.values) value.value /= seconds(sample.duration);
      if (sample.duration > Duration{}) rates.add(sample);
    });
    if (!status) return status.error();
  }
  Buckets buckets;
  for (const std::vector<Rollup>& some : {std::move(*rollups), rates.take()}) {
    for (const Rollup& rollup : some) buckets[SeriesId{rollup.key}].push_back(rollup);
  }
  return buckets;
}

// A silence far longer than those around it. A change of the sampling rate is not one.
bool is_gap_before(std::span<const Rollup> buckets, std::size_t at, Duration width) {
  const auto step = [&](std::size_t to) {
    return to > 0 && to < buckets.size() ? buckets[to].start - buckets[to - 1].start : width;
  };
  return buckets.size() > 2 && step(at) > kGapRatio * std::max(step(at - 1), step(at + 1));
}

chart::Series line_of(std::span<const Rollup> buckets, Duration width, const TimeAxis& axis, Figure& figure) {
  std::vector<double> x;
  std::vector<double> y;
  for (std::size_t at = 0; at < buckets.size(); ++at) {
    const Candle& candle = buckets[at].candle;
    if (is_gap_before(buckets, at, width)) y.push_back(chart::kAbsent);
    y.push_back(candle.first);
    if (candle.min < candle.max) y.insert(y.end(), {candle.min, candle.max, candle.last});
    x.resize(y.size(), axis.at(buckets[at].start));
  }
  return {.x = figure.keep(std::move(x)), .y = figure.keep(std::move(y))};
}

std::string unit_of(const Series& series) {
  return series.kind == SeriesKind::amount ? series.unit + "/s" : series.unit;
}

std::string series_label(const Series& series) {
  const auto sensor = sensor_named(series.name);
  return sensor ? std::string{info_of(*sensor).label} : series.name;
}

// Titles the chart with what its lines share, and names them by what they do not.
void name_lines(const Catalog& catalog, std::span<const SeriesId> ids, chart::Chart& chart) {
  const auto source_label = [&](SeriesId id) {
    const Source& source = catalog.sources[catalog.series[id].source];
    if (is_set(source.device)) return device_label(catalog, source.device);
    return is_set(source.process) ? fmt::format("pid {}", catalog.processes[source.process].pid) : source.name;
  };
  const auto label = [&](SeriesId id) { return series_label(catalog.series[id]); };
  const auto all_alike = [&](const auto& of) {
    return std::ranges::all_of(ids, [&](SeriesId id) { return of(id) == of(ids[0]); });
  };
  const bool one_label = all_alike(label);
  const bool one_source = all_alike(source_label);
  if (one_label) chart.title = label(ids[0]);
  if (one_source) (one_label ? chart.subtitle : chart.title) = source_label(ids[0]);
  std::vector<chart::Series>& lines = std::get<chart::Plot>(chart.content).series;
  for (std::size_t at = 0; at < ids.size() && ids.size() > 1; ++at) {
    if (one_label && one_source) {
      lines[at].name = catalog.sources[catalog.series[ids[at]].source].name;
    } else {
      lines[at].name = one_label    ? source_label(ids[at])
                       : one_source ? label(ids[at])
                                    : source_label(ids[at]) + " " + label(ids[at]);
    }
  }
}

// Numbers without a unit, such as a loss and a learning rate, have nothing in common.
std::vector<std::vector<SeriesId>> grouped_by_unit(const Catalog& catalog, std::span<const SeriesId> ids) {
  std::vector<std::vector<SeriesId>> groups;
  for (const SeriesId id : ids) {
    const Series& series = catalog.series[id];
    const auto group = std::ranges::find_if(groups, [&](const std::vector<SeriesId>& others) {
      const Series& other = catalog.series[others.front()];
      return unit_of(other) == unit_of(series) && (!series.unit.empty() || other.name == series.name);
    });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(id);
  }
  return groups;
}

// Without the series that have nothing to show, and without the sparser where two sources read one device's sensor.
std::vector<SeriesId> worth_drawing(const Catalog& catalog, const std::vector<SeriesId>& ids, Buckets& buckets) {
  std::vector<SeriesId> kept;
  for (const SeriesId id : ids) {
    if (buckets[id].empty()) continue;
    const auto rival = std::ranges::find_if(kept, [&](SeriesId other) {
      return is_set(device_of(catalog, id)) && device_of(catalog, other) == device_of(catalog, id) &&
             catalog.series[other].name == catalog.series[id].name && sensor_named(catalog.series[id].name);
    });
    if (rival == kept.end()) {
      kept.push_back(id);
    } else if (buckets[id].size() > buckets[*rival].size()) {
      *rival = id;
    }
  }
  return kept.empty() ? std::vector{ids.front()} : kept;
}

chart::Axis axis_for(const Series& series) {
  const std::string unit = unit_of(series);
  return {.scale = unit == "B" ? chart::Scale::bytes : chart::Scale::linear,
          .unit = unit,
          .from_zero = unit == "%" || unit == "W" || unit.starts_with('B')};
}

}  // namespace

std::string device_label(const Catalog& catalog, DeviceId device) {
  std::string label =
      is_host_processor(catalog.devices[device]) ? "CPU" : fmt::format("GPU {}", catalog.devices[device].index);
  return catalog.hosts.id_limit() > 2 ? catalog.hosts[catalog.devices[device].host].name + " " + label : label;
}

Result<TimeRange> selected_range(const SeriesSelection& selection, Time origin) {
  TimeRange range = selection.range;
  if (selection.from) range.start = std::max(range.start, origin + *selection.from);
  if (selection.to) range.end = std::min(range.end, origin + *selection.to);
  if (range.start < range.end) return range;
  return Error{fmt::format("nothing lies from {} to {}", format_duration(range.start - origin),
                           format_duration(range.end - origin))};
}

Result<std::vector<chart::Chart>> series_charts(const Reader& recording, const SeriesSelection& selection,
                                                Figure& figure) {
  const Catalog& catalog = recording.catalog();
  auto ids = chosen_series(recording, selection);
  if (!ids) return ids.error();
  std::vector<chart::Chart> charts;
  if (ids->empty()) return charts;
  const auto groups = grouped_by_unit(catalog, *ids);
  if (groups.size() > kMostUnits) {
    return Error{fmt::format("these series need {} charts, and a picture takes at most {}", groups.size(), kMostUnits)};
  }

  TimeAxis axis{start_of(recording)};
  if (selection.clocks) axis.wall_origin = selection.clocks->wall + (axis.origin - selection.clocks->time);
  const auto asked = selected_range(selection, axis.origin);
  if (!asked) return asked.error();
  std::ranges::sort(*ids);
  auto range = sampled_range(recording, {.range = *asked, .series = *ids});
  if (!range) return range.error();
  if (selection.last) range->start = std::max(range->start, range->end - *selection.last - kSurveyResolution);
  const Duration width = bucket_width_for(range->length() / kBucketsAcross);
  auto buckets = read_buckets(recording, {.range = *range, .series = *ids}, width);
  if (!buckets) return buckets.error();

  std::optional<TimeRange> shown;
  for (const auto& [id, some] : *buckets) {
    shown = TimeRange{std::max(axis.origin, std::min(some.front().start, shown ? shown->start : range->end)),
                      std::max(some.back().start, shown ? shown->end : range->start)};
  }
  if (shown && selection.last) shown->start = std::max(shown->start, shown->end - *selection.last);
  if (shown && selection.moment) shown->end = std::max(shown->end, *selection.moment + shown->length() / 50);
  for (const std::vector<SeriesId>& of_unit : groups) {
    const std::vector<SeriesId> group = worth_drawing(catalog, of_unit, *buckets);
    const Series& first = catalog.series[group.front()];
    chart::Plot plot{axis.axis(), axis_for(first)};
    for (const SeriesId id : group) plot.series.push_back(line_of((*buckets)[id], width, axis, figure));
    if (group.size() == 1) plot.series.front().mark = chart::Mark::area;
    if (selection.moment)
      plot.regions.push_back({axis.over({*selection.moment, *selection.moment}), {}, {}, chart::Hue::red});
    const bool never_read = group.size() == 1 && plot.series.front().y.empty() && !first.absent.empty();
    chart::Chart& chart = charts.emplace_back(chart::Chart{.content = std::move(plot)});
    if (shown && axis.over(*shown).length() > 0) chart.view.x = axis.over(*shown);
    name_lines(catalog, group, chart);
    if (never_read) chart.subtitle += ": " + first.absent;
  }
  return charts;
}

}  // namespace warpglass::pictures
