#include <future>

#include "chart/batch.hpp"
#include "chart/candle_list.hpp"
#include "chart/live_renderer.hpp"
#include "chart/resident_series.hpp"
#include "chart/samples_test.hpp"
#include "support/allocation_count.hpp"
#include "support/gpu.hpp"

namespace warpglass::chart {
namespace {

TEST(Renderer, ASteadyFrameAllocatesNothing) {
  Samples samples;
  for (const Chart& chart : samples.charts()) {
    for (const Format format : {Format::webp, Format::png}) {
      const std::int64_t at_start = test::allocations;
      Renderer renderer;
      must(renderer.render(chart, {.format = format}));
      const std::int64_t before = test::allocations;
      ASSERT_GT(before, at_start);
      for (int frame = 0; frame < 20; ++frame) {
        samples.candles.back().close += frame % 2 == 0 ? 0.37 : -0.39;
        samples.noise.back() = frame;
        must(renderer.render(chart, {.format = format}));
      }
      EXPECT_EQ(test::allocations - before, 0) << chart.title;
    }
  }
}

TEST(Renderer, AFrameOwesNothingToThoseBeforeIt) {
  const Samples samples;
  Renderer renderer;
  for (const Size size : {Size{700, 300, 2}, Size{300, 200}, Size{64, 20}}) {
    for (const Chart& chart : samples.charts()) {
      const Options options{size, Theme::light};
      EXPECT_TRUE(must(renderer.render(chart, options)).bytes == must(render(chart, options))) << chart.title;
    }
  }
}

TEST(Renderer, TheUsualChartTakesUnder20Kilobytes) {
  const std::vector<Candle> candles = walk(200, 67'000, 60);
  for (const Theme theme : {Theme::dark, Theme::light}) {
    EXPECT_LT(must(render(Chart{"BTC-USD", "1m", Candles{candles, {Indicator{}}}}, {.theme = theme})).size(), 20'000);
  }
}

TEST(CandleList, PutsEachTradeInTheCandleOfItsTime) {
  CandleList list{{}, 4};
  must(list.set({{kMarch5 + kMinuteNs, 1, 1, 1, 1, 1}, {kMarch5 + 6 * kMinuteNs, 2, 2, 2, 2}}));
  const auto trade = [&](double price, std::int64_t minute) {
    return must(list.add_trade(price, wall_time_at(kMarch5 + minute * kMinuteNs), 10));
  };
  using testing::FieldsAre;
  EXPECT_THAT(trade(3, 10), FieldsAre(kMarch5 + 6 * kMinuteNs, 2, 3, 2, 3, 10));
  EXPECT_THAT(trade(0.5, 2), FieldsAre(kMarch5 + kMinuteNs, 1, 1, 0.5, 1, 11));
  EXPECT_THAT(trade(4, 23), FieldsAre(kMarch5 + 21 * kMinuteNs, 4, 4, 4, 4, 10));
  EXPECT_THAT(trade(5, 12), FieldsAre(kMarch5 + 11 * kMinuteNs, 5, 5, 5, 5, 10));
  EXPECT_EQ(must(list.add_trade(6, {}, kAbsent)).open, 4);
  trade(7, 26);
  EXPECT_EQ(list.all().front().open, 2);
  EXPECT_EQ(list.take_dropped(), 1);
  EXPECT_THAT(error_of(list.add_trade(kAbsent, {}, 1)), HasSubstr("not a price"));
}

TEST(LiveRenderer, ShowsWhatThePlainRendererWould) {
  std::vector<Candle> candles = walk(60);
  const auto live = must(LiveRenderer::start({.title = "ETH", .indicators = {Indicator{}}, .frames_per_second = 1000}));
  EXPECT_EQ(live->latest()->number, 1);
  must(live->set_candles(candles));
  live->flush();
  must(live->update_price(candles.back().close = candles.back().high = 200));
  live->update_candle(candles[5] = {candles[5].time_ns, 90, 91, 89, 90.5, 3});
  must(live->resize({500, 300, 2}));
  must(live->set_view({.latest = 58}));
  live->set_theme(Theme::light);
  live->set_crosshair(Point{200, 100});
  live->set_stale("Stale");
  const Chart chart{"ETH", "", Candles{candles, {Indicator{}}}, {.latest = 58}, Point{200, 100}, "Stale"};
  EXPECT_TRUE(live->flush()->bytes == must(render(chart, {{500, 300, 2}, Theme::light})));
}

TEST(LiveRenderer, MergesABurstWhileItIsBusyAndNoCallerWaits) {
  std::promise<void> busy;
  std::promise<void> release;
  const auto hold_second = [&](const std::shared_ptr<const LiveFrame>& frame) {
    if (frame->number != 2) return;
    busy.set_value();
    release.get_future().wait();
  };
  const auto live = must(LiveRenderer::start({.on_frame = hold_second}));
  must(live->set_candles(walk(10)));
  busy.get_future().wait();
  for (int price = 1; price <= 1000; ++price) must(live->update_price(price));
  const auto held = live->latest();
  const std::string held_bytes = held->bytes;
  release.set_value();
  EXPECT_EQ(live->flush()->number, 3);
  EXPECT_EQ(live->latest()->commands, 1001);
  EXPECT_TRUE(held->bytes == held_bytes);

  must(live->update_price(1000));
  EXPECT_EQ(live->flush()->number, 3);
  const LiveStatistics statistics = live->statistics();
  EXPECT_EQ(std::tuple(statistics.commands, statistics.frames, statistics.unchanged), std::tuple(1002, 3, 1));
  EXPECT_GT(statistics.median.count(), 0);
  EXPECT_GE(statistics.longest, statistics.p99);
}

TEST(LiveRenderer, KeepsToItsFrameRate) {
  const Time start = now();
  const auto live = must(LiveRenderer::start({.options = {{100, 50}}, .frames_per_second = 100}));
  for (int price = 1; price <= 12; ++price) {
    must(live->update_price(price));
    live->flush();
  }
  EXPECT_GE(now() - start, std::chrono::milliseconds{100});
}

TEST(LiveRenderer, ASteadyFrameAllocatesNothing) {
  const auto live = must(LiveRenderer::start(
      {.title = "A title too long for a short string", .indicators = {Indicator{}}, .frames_per_second = 1e6}));
  const std::vector<Candle> candles = walk(200);
  must(live->set_candles(candles));
  std::int64_t before = 0;
  for (int frame = 0; frame < 40; ++frame) {
    if (frame == 5) before = test::allocations;
    must(live->update_price(candles.back().low + frame * 0.01));
    live->flush();
  }
  EXPECT_EQ(test::allocations - before, 0);
  EXPECT_GT(live->statistics().frames, 35);
}

TEST(LiveRenderer, AViewStaysOnItsCandlesAndARefusedCommandChangesNothing) {
  const auto live = must(LiveRenderer::start({.view = {.x = Range{10, 15}}, .most_candles = 20}));
  must(live->set_candles(walk(20)));
  must(live->update_price(100, wall_time_at(kMarch5 + 20 * kMinuteNs)));
  live->set_title("redrawn", "");
  EXPECT_EQ(live->flush()->geometry.x, (Range{9, 14}));
  EXPECT_THAT(error_of(live->resize({100'000, 10'000})), HasSubstr("too large"));
  EXPECT_THAT(error_of(live->set_candles({{2}, {1}})), HasSubstr("older"));
  EXPECT_THAT(error_of(live->update_price(kInfinity)), HasSubstr("not a price"));
  EXPECT_EQ(live->statistics().commands, 3);
}

TEST(Batch, ABadChartSpoilsNoOtherAndASmallBatchStaysOnTheCpu) {
  const Samples samples;
  std::vector<Chart> charts = samples.charts();
  charts[1].view.latest = -1;
  const Batch batch = must(BatchRenderer{}.render(charts));
  EXPECT_FALSE(batch.placement.is_gpu);
  EXPECT_THAT(batch.placement.why, HasSubstr("the CPU is"));
  EXPECT_THAT(error_of(batch.pictures[1]), HasSubstr("latest -1"));
  for (const std::size_t index : {0, 2, 3, 4, 5})
    EXPECT_TRUE(must(batch.pictures[index]) == must(render(charts[index])));
}

TEST(Cuda, GivesTheSameBytesAsTheCpu) {
  SKIP_WITHOUT_KERNELS();
  const Samples samples;
  std::vector<Chart> charts = samples.charts();
  charts.insert(charts.begin() + 2, {.view = {.latest = -1}});
  BatchRenderer on_gpu{gpu::Choice::cuda};
  for (const Options& options : {Options{{333, 211}}, Options{{210, 120, 1.5}, Theme::light, Format::png},
                                 Options{{17, 16}}, Options{{64, 64}, Theme::dark, Format::png}, Options{{4200, 16}},
                                 Options{{2100, 16}, Theme::dark, Format::png}}) {
    const Batch batch = must(on_gpu.render(charts, options));
    EXPECT_TRUE(batch.placement.is_gpu);
    for (std::size_t index = 0; index < charts.size(); ++index) {
      const Result<std::string> expected = render(charts[index], options);
      ASSERT_EQ(static_cast<bool>(batch.pictures[index]), static_cast<bool>(expected));
      EXPECT_TRUE(!expected || *batch.pictures[index] == *expected)
          << charts[index].title << " at " << options.size.width;
    }
  }
  EXPECT_EQ(must(gpu::devices()).front().memory().use().lent_bytes, 0);
}

TEST(Cuda, ALongBatchGoesInGroupsAndKeepsItsOrder) {
  SKIP_WITHOUT_KERNELS();
  const std::vector<Candle> candles = walk(600);
  std::vector<Chart> charts;
  for (std::size_t first = 0; first < 530; ++first)
    charts.push_back({.content = Candles{std::span{candles}.subspan(first, 5)}});
  const Batch on_gpu = must(BatchRenderer{gpu::Choice::cuda}.render(charts, {{24, 16}}));
  const Batch on_cpu = must(BatchRenderer{gpu::Choice::cpu}.render(charts, {{24, 16}}));
  for (std::size_t index = 0; index < charts.size(); ++index)
    ASSERT_TRUE(must(on_gpu.pictures[index]) == must(on_cpu.pictures[index]));
}

TEST(Cuda, AResidentSeriesDrawsAsItWouldFromTheHost) {
  SKIP_WITHOUT_KERNELS();
  std::vector<double> values(600'000);
  for (std::size_t at = 0; at < values.size(); ++at)
    values[at] = std::sin(static_cast<double>(at) / 50'000) + static_cast<double>(at % 7) / 70;
  values[123'456] = 3;
  values[200'000] = kInfinity;
  std::fill_n(values.begin() + 400'000, 70'000, kAbsent);
  const ResidentSeries resident = must(ResidentSeries::upload(must(gpu::devices()).front(), values));
  for (const View& view :
       {View{}, View{.x = Range{100'000, 130'000}}, View{.x = Range{123'450, 123'460}}, View{.x = Range{-9, -1}}}) {
    for (const Size size : {Size{16, 40}, Size{220, 120}}) {
      EXPECT_TRUE(must(render(Chart{.content = Plot{.series = {{.resident = &resident}}}, .view = view}, {size})) ==
                  must(render(Chart{.content = Plot{.series = {{.y = values}}}, .view = view}, {size})));
    }
  }
}

}  // namespace
}  // namespace warpglass::chart
