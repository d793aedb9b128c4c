#include "report/pictures.hpp"

#include <cmath>

#include "report/pictures/activity.hpp"
#include "report/pictures/series.hpp"
#include "support/image.hpp"
#include "support/memory_recording.hpp"

namespace warpglass::pictures {
namespace {

using namespace std::chrono_literals;
using test::error_of;
using test::must;
using testing::HasSubstr;

constexpr Time kStart = time_at(1'000'000'000'000);

// Two devices, read ten times a second for a minute. The second is silent from 20 s to 30 s.
Recording two_devices() {
  test::MemoryRecording memory;
  Catalog& catalog = memory.catalog();
  const HostId host = catalog.hosts.add({"node"});

  for (const int index : {1, 0}) {
    const SourceId source =
        catalog.sources.add({.kind = SourceKind::sensors, .device = catalog.devices.add({host, index})});
    const SeriesId power = catalog.series_named(source, "power_watts");
    const SeriesId heat = catalog.series_named(source, "temperature_celsius");
    const SeriesId reads = catalog.series_named(source, "dram_read_bytes");
    for (int tick = 0; tick < 600; ++tick) {
      if (index == 1 && tick >= 200 && tick < 300) continue;
      memory.sink().add(Sample{
          kStart + tick * 100ms, 100ms, source, {{power, tick == 450 ? 700.0 : 100.0}, {heat, 50}, {reads, 1e9}}});
    }
  }
  // A second source of the same sensor, which gave up, and the host's processor.
  const SourceId rival = catalog.sources.add({.device = DeviceId{1}});
  memory.sink().add(Sample{kStart, {}, rival, {{catalog.series_named(rival, "power_watts"), 1}}});
  const SourceId cpu = catalog.sources.add({.device = catalog.device_with_uuid(host, "CPU", 2)});
  memory.sink().add(Sample{kStart, {}, cpu, {{catalog.series_named(cpu, "power_watts"), 1}}});
  return memory.read();
}

const chart::Plot& plot_of(const chart::Chart& chart) { return std::get<chart::Plot>(chart.content); }
std::ptrdiff_t gaps_in(const chart::Series& series) {
  return std::ranges::count_if(series.y, [](double value) { return std::isnan(value); });
}

TEST(SeriesCharts, HaveAPanelForEachUnitAndALineForEachDevice) {
  Figure figure;
  const auto charts = must(series_charts(two_devices(), {}, figure));
  ASSERT_EQ(charts.size(), 2);
  EXPECT_EQ(charts[0].title, "Power");
  EXPECT_EQ(charts[1].title, "Temperature");
  const std::vector<chart::Series>& lines = plot_of(charts[0]).series;
  ASSERT_EQ(lines.size(), 2);
  EXPECT_EQ(lines[1].name, "GPU 1");
  EXPECT_EQ(gaps_in(lines[0]), 0);
  EXPECT_EQ(gaps_in(lines[1]), 1);
  const auto peak = std::ranges::max_element(lines[0].y);
  EXPECT_EQ(*peak, 700);
  EXPECT_NEAR(lines[0].x[peak - lines[0].y.begin()], 45, 0.02);
  EXPECT_EQ(plot_of(must(series_charts(two_devices(), {{"power_watts"}}, figure)).at(0)).series.at(2).name, "CPU");
}

TEST(SeriesCharts, ShowAmountsAsRatesAndOnlyThePartAskedFor) {
  const Recording recording = two_devices();
  Figure figure;
  const auto chart = [&](const SeriesSelection& selection) {
    return must(series_charts(recording, selection, figure)).at(0);
  };
  const chart::Chart part = chart({.names = {"dram_read_bytes"}, .device = 1, .from = 40s, .to = 50s});
  EXPECT_EQ(part.subtitle, "GPU 1");
  EXPECT_EQ(plot_of(part).y.unit, "B/s");
  EXPECT_THAT(plot_of(part).series.at(0).y, testing::Each(testing::DoubleNear(1e10, 1)));
  EXPECT_NEAR(part.view.x.value().low, 40, 0.2);
  EXPECT_NEAR(part.view.x.value().high, 50, 0.2);
  const chart::Chart end = chart({.last = 5s, .clocks = ClockPair{kStart, wall_time_at(1'700'000'000'000'000'000)}});
  EXPECT_NEAR(end.view.x.value().low, 1'700'000'055, 0.2);
  EXPECT_NEAR(end.view.x.value().length(), 5, 0.01);
}

TEST(SeriesPicture, NamesWhatIsMissing) {
  const Recording recording = two_devices();
  EXPECT_EQ(series_picture(recording, {.names = {"power_wats"}}, {}).error().fix, "did you mean power_watts?");
  EXPECT_THAT(error_of(series_picture(recording, {.device = 5}, {})), HasSubstr("no GPU 5"));
  EXPECT_THAT(error_of(series_picture(recording, {.from = 2s, .to = 1s}, {})), HasSubstr("nothing lies"));
  EXPECT_EQ(test::Image::decode(must(series_picture(recording, {.from = 1h}, {}))).width, 1400);
  EXPECT_EQ(test::Image::decode(must(series_picture(test::MemoryRecording{}.read(), {}, {}))).width, 1400);
}

TEST(ActivityChart, CountsOverlappingStreamsOnce) {
  test::MemoryRecording memory;
  Catalog& catalog = memory.catalog();
  const DeviceId device = catalog.devices.add({catalog.hosts.add({"node"})});
  for (const int stream : {1, 2}) {
    const TrackId track = catalog.tracks.add({.device = device, .number = stream});
    memory.sink().add(Span{.start = kStart + 1s,
                           .duration = stream * 1s,
                           .track = track,
                           .name = catalog.intern("k"),
                           .kind = SpanKind::kernel});
  }
  Figure figure;
  const chart::Chart chart = must(activity_chart(memory.read(), device, {kStart, kStart + 4s}, {kStart}, figure));
  const chart::Series& compute = plot_of(chart).series.at(0);
  const auto at = [&](double second) { return compute.y[static_cast<std::size_t>(second / compute.x_step)]; };
  EXPECT_THAT((std::array{at(0.5), at(1.5), at(2.5), at(3.5)}), testing::ElementsAre(0, 100, 100, 0));
}

}  // namespace
}  // namespace warpglass::pictures
