#include "base/simd.hpp"
#include "chart/cpu/kernels.hpp"
#include "chart/layout/indicators.hpp"
#include "chart/layout/workspace.hpp"
#include "chart/samples_test.hpp"

namespace warpglass::chart {
namespace {

std::string text_of(const Label& label) { return std::string{label}; }

struct LaidOut {
  explicit LaidOut(const Chart& chart, const Options& options = {{800, 300}}) {
    Workspace space;
    Scene scene;
    geometry = must(lay_out(space, chart, options, scene));
    for (const Tick& tick : space.x_ticks) x.push_back(text_of(tick.label));
    for (const Tick& tick : space.y_ticks) y.push_back(text_of(tick.label));
    image = Image::decode(must(render(chart, options)));
  }

  int column(double value) const {
    return static_cast<int>(geometry.left + (value - geometry.x.low) / geometry.x.length() * geometry.width);
  }
  int row(double value) const {
    return static_cast<int>(geometry.top + (geometry.y.high - value) / geometry.y.length() * geometry.height);
  }
  int count_near(Ink ink, double x_value, double y_value) const {
    return image.count(hex_of(ink), column(x_value) - 2, row(y_value) - 2, column(x_value) + 3, row(y_value) + 3);
  }

  Geometry geometry;
  std::vector<std::string> x;
  std::vector<std::string> y;
  Image image;
};

std::vector<std::string> ticks_on(const Axis& axis, Range range) {
  std::vector<Tick> ticks;
  value_ticks(axis, {range, axis.scale == Scale::log, 0, 400}, 80, ticks);
  std::vector<std::string> labels;
  labels.reserve(ticks.size());
  for (const Tick& tick : ticks) labels.push_back(text_of(tick.label));
  return labels;
}

TEST(Ticks, AreRoundAndCarryTheirUnit) {
  EXPECT_THAT(ticks_on({}, {-0.25, 0.21}), ElementsAre("−0.2", "−0.1", "0.0", "0.1", "0.2"));
  EXPECT_THAT(ticks_on({.unit = "Hz"}, {433.86e6, 434.06e6}),
              ElementsAre("433.90 MHz", "433.95 MHz", "434.00 MHz", "434.05 MHz"));
  EXPECT_THAT(ticks_on({.unit = "MHz"}, {900, 2100}), ElementsAre("1,000 MHz", "1,500 MHz", "2,000 MHz"));
  EXPECT_THAT(ticks_on({Scale::bytes}, {1e9, 7e9}), ElementsAre("2 GiB", "4 GiB", "6 GiB"));
  EXPECT_THAT(ticks_on({Scale::elapsed}, {0.001, 0.0075}), ElementsAre("2 ms", "4 ms", "6 ms"));
  EXPECT_THAT(ticks_on({Scale::elapsed}, {0, 6000}), ElementsAre("0", "30m", "1h", "1h 30m"));
  EXPECT_THAT(ticks_on({Scale::log, "", "FLOP/s"}, {5e10, 2e13}),
              ElementsAre("100 GFLOP/s", "1 TFLOP/s", "10 TFLOP/s"));
  EXPECT_THAT(ticks_on({}, {1e-20, 7e-20}), ElementsAre("2e−20", "4e−20", "6e−20"));
}

TEST(Prices, KeepTheDecimalsThatTheyAreQuotedIn) {
  const auto quoted = [](double price) {
    const Candle candle{0, price, price, price, price};
    return text_of(written(price, price_notation({&candle, 1}, std::abs(price), std::abs(price) / 20)));
  };
  EXPECT_EQ(quoted(67250.5), "67,250.50");
  EXPECT_EQ(quoted(1.08345), "1.08345");
  EXPECT_EQ(quoted(0.00001234), "0.00001234");
  EXPECT_EQ(quoted(187.149994), "187.15");
  EXPECT_EQ(quoted(-37.63), "−37.63");
  EXPECT_EQ(quoted(1234567890), "1,234,567,890");
  EXPECT_EQ(quoted(1.5e250), "1.500e250");
}

TEST(TimeTicks, FollowTheZoom) {
  const auto labels = [](std::int64_t step_minutes, Duration offset = {}) {
    std::vector<Candle> candles = walk(100);
    for (int index = 0; index < 100; ++index)
      candles[index].time_ns = kMarch5 + (30 + index * step_minutes) * kMinuteNs;
    return LaidOut{{.content = Candles{.candles = candles, .utc_offset = offset}}}.x;
  };
  EXPECT_THAT(labels(1), ElementsAre("5 Mar 00:30", "00:45", "01:00", "01:15", "01:30", "01:45", "02:00"));
  EXPECT_THAT(labels(1, std::chrono::hours{-1}),
              ElementsAre("23:30", "23:45", "5 Mar", "00:15", "00:30", "00:45", "01:00"));
  EXPECT_THAT(labels(1440), testing::IsSupersetOf({"Apr 2024", "May", "Jun"}));
  EXPECT_THAT(labels(43'200), ElementsAre("2025", "2026", "2027", "2028", "2029", "2030", "2031", "2032"));
  EXPECT_EQ(text_of(written_moment(-1, 1)), "Wed 31 Dec 1969  23:59:59.999999");
}

TEST(TimeTicks, ReachTheDensePartOfAnUnevenHistory) {
  std::vector<Candle> candles = walk(2000);
  std::int64_t day = -9000;
  for (int index = 0; index < 2000; ++index)
    candles[index].time_ns = kMarch5 + (day += index < 100 ? 80 : 1) * 1440 * kMinuteNs;
  EXPECT_THAT(LaidOut{{.content = Candles{candles}}}.x, testing::IsSupersetOf({"2023", "2024", "2025"}));
}

TEST(TimeTicks, SkipAClosedMarket) {
  std::vector<Candle> candles = walk(21);
  for (int index = 0; index < 21; ++index) {
    const int day = std::array{2, 3, 6}[index / 7];  // Thursday, Friday and Monday
    candles[index].time_ns = kMarch5 + (day * 1440 + 570 + index % 7 * 60) * kMinuteNs;
  }
  const LaidOut chart{{.content = Candles{candles}}};
  EXPECT_THAT(chart.x, ElementsAre("12:30", "8 Mar", "12:30", "11 Mar", "12:30"));
  for (int index = 0; index < 21; ++index) {
    EXPECT_GT(chart.count_near(candles[index].close >= candles[index].open ? Ink::green : Ink::red, index,
                               candles[index].high),
              0);
  }
}

std::vector<double> lines_of(const Indicator& indicator, std::span<const Candle> candles, std::size_t first = 0) {
  std::vector<double> lines((candles.size() - first) * line_count(indicator));
  compute(indicator, {candles}, first, lines);
  return lines;
}

TEST(Indicators, MatchTheirDefinitionsWhereverTheViewBegins) {
  const std::vector<Candle> candles = walk(1500, 1e9);
  for (const std::size_t first : {0, 3, 1450}) {
    const std::size_t count = candles.size() - first;
    const auto bands = lines_of({IndicatorKind::bollinger, 10, 2.5}, candles, first);
    const auto emas = lines_of({IndicatorKind::ema, 10}, candles, first);
    const auto vwaps = lines_of({IndicatorKind::vwap}, candles, first);
    long double ema = 0;
    long double turnover = 0;
    long double volume = 0;
    for (std::size_t at = 0; at < candles.size(); ++at) {
      const Candle& candle = candles[at];
      ema = at < 10 ? ema + candle.close / 10 : ema * 9 / 11 + candle.close * 2 / 11;
      if (at == 1440) turnover = volume = 0;
      turnover += (candle.high + candle.low + candle.close) / 3 * candle.volume;
      volume += candle.volume;
      if (at < first) continue;
      ASSERT_NEAR(vwaps[at - first], static_cast<double>(turnover / volume), 1e-4);
      ASSERT_EQ(std::isnan(emas[at - first]), at < 9);
      ASSERT_EQ(std::isnan(bands[at - first]), at < 9);
      if (at < 9) continue;
      long double mean = 0;
      long double variance = 0;
      for (std::size_t back = 0; back < 10; ++back) mean += candles[at - back].close / 10.0L;
      for (std::size_t back = 0; back < 10; ++back) variance += std::pow(candles[at - back].close - mean, 2) / 10;
      ASSERT_NEAR(emas[at - first], static_cast<double>(ema), 1e-4);
      ASSERT_NEAR(bands[at - first], static_cast<double>(mean), 1e-5);
      ASSERT_NEAR(bands[at - first + count], static_cast<double>(mean + 2.5 * std::sqrt(variance)), 1e-5);
      ASSERT_NEAR(bands[at - first + 2 * count], static_cast<double>(mean - 2.5 * std::sqrt(variance)), 1e-5);
    }
  }
}

TEST(Indicators, AreReadFromText) {
  EXPECT_EQ(must(parse_indicator("EMA:50")), (Indicator{IndicatorKind::ema, 50}));
  EXPECT_EQ(must(parse_indicator("bb:10:2.5")), (Indicator{IndicatorKind::bollinger, 10, 2.5}));
  for (const char* bad : {"", "rsi", "sma:", "sma:1:2", "vwap:3"})
    EXPECT_THAT(error_of(parse_indicator(bad)), HasSubstr("not an indicator"));
  for (const char* bad : {"sma:0", "sma:2.5", "ema:1e30"})
    EXPECT_THAT(error_of(parse_indicator(bad)), HasSubstr("period"));
}

TEST(Reduction, FindsTheFiniteExtremesOnEachTarget) {
  std::vector<double> values(100, 5);
  values[17] = -3;
  values[18] = kAbsent;
  values[40] = kInfinity;
  values[97] = 9;
  values[99] = kAbsent;
  for (const Simd simd : supported_simd()) {
    const SimdChoice choice{simd};
    std::array<Column, 3> columns{};
    reduce_columns(values.data(), std::array<std::uint64_t, 4>{0, 99, 99, 100}, columns);
    EXPECT_THAT(columns[0], testing::FieldsAre(5, -3, 9, 5));
    EXPECT_GT(columns[1].min, columns[1].max);
    EXPECT_GT(columns[2].min, columns[2].max);
    EXPECT_EQ(find_fall(values), 17);
    EXPECT_EQ(find_fall(std::span{values}.subspan(17)), 1);
    EXPECT_EQ(find_fall(std::span{values}.subspan(41, 57)), 57);
  }
}

TEST(Lines, KeepEverySpikeOfAMillionPoints) {
  std::vector<double> y(1'000'000, 0);
  std::vector<double> x(y.size());
  for (std::size_t at = 0; at < x.size(); ++at) x[at] = static_cast<double>(at) * static_cast<double>(at);
  const std::array<std::pair<std::size_t, double>, 4> spikes{
      {{200'001, 4}, {500'000, -7}, {777'777, 10}, {999'998, 6}}};
  for (const auto& [at, height] : spikes) y[at] = height;
  const LaidOut even{{.content = Plot{.series = {{.y = y}}}}};
  const LaidOut uneven{{.content = Plot{.series = {{.x = x, .y = y}}}}};
  for (const auto& [at, height] : spikes) {
    EXPECT_GT(even.count_near(Ink::blue, static_cast<double>(at), height), 0) << at;
    EXPECT_GT(uneven.count_near(Ink::blue, x[at], height), 0) << at;
  }
  EXPECT_EQ(even.count_near(Ink::blue, 350'000, 4), 0);
}

TEST(Lines, LeaveGapsAndShowLonePoints) {
  const std::vector<double> y{1, 1, kAbsent, 2, kInfinity, 1, 1};
  const LaidOut chart{{.content = Plot{.series = {{.y = y, .mark = Mark::area}}}}};
  EXPECT_GT(chart.count_near(Ink::blue, 0.5, 1), 0);
  EXPECT_GT(chart.count_near(Ink::blue, 3, 2), 9);
  EXPECT_EQ(chart.image.count(hex_of(Ink::blue), chart.column(1.1), 0, chart.column(2.9)), 0);
}

TEST(Lines, ThatLeaveTheViewLeaveNoTraceAlongItsEdge) {
  const std::vector<double> y{0, 50, 50, 0};
  const LaidOut chart{{.content = Plot{.series = {{.y = y}}}, .view = {.y = Range{-1, 1}}}};
  EXPECT_GT(chart.count_near(Ink::blue, 0.01, 0.5), 0);
  EXPECT_EQ(chart.image.count(hex_of(Ink::blue), chart.column(0.1), 0, chart.column(2.9)), 0);
}

TEST(Candles, ThatShareAColumnKeepTheirExtremes) {
  std::vector<Candle> candles = walk(20'000, 100, 0.01);
  candles[12'345].high = 150;
  const LaidOut chart{{.content = Candles{candles}}};
  EXPECT_GT(chart.count_near(Ink::green, 12'345, 150) + chart.count_near(Ink::red, 12'345, 150), 0);
}

TEST(Candles, OfAnyPriceAreInViewAndHaveDistinctLabels) {
  for (const auto& [price, step] :
       {std::pair{100.0, 0.0}, {0, 0}, {-40, 1}, {1e-12, 1e-14}, {1e15, 1}, {1e15, 1e13}, {1e290, 1e288}}) {
    for (const int count : {1, 30}) {
      const std::vector<Candle> candles = walk(count, price, step);
      LaidOut chart{{.content = Candles{candles}}};
      const Candle& last = candles.back();
      EXPECT_GT(chart.count_near(last.close >= last.open ? Ink::green : Ink::red, count - 1, last.close), 0) << price;
      EXPECT_GE(chart.y.size(), 2) << price;
      EXPECT_EQ(std::ranges::adjacent_find(chart.y), chart.y.end()) << price;
      EXPECT_FALSE(chart.x.empty());
    }
  }
}

TEST(Candles, OnALogAxisEqualRatiosTakeEqualHeights) {
  std::vector<Candle> candles = walk(3);
  for (const int at : {0, 1, 2}) {
    const double price = std::pow(100.0, at);
    candles[at] = {candles[at].time_ns, price, price * 1.2, price, price * 1.2, kAbsent};
  }
  const LaidOut chart{{.content = Candles{.candles = candles, .log = true}}};
  const Range y = chart.geometry.y;
  EXPECT_GT(chart.count_near(Ink::green, 1, y.low + y.length() * std::log(110 / y.low) / std::log(y.high / y.low)), 0);
  EXPECT_GE(chart.y.size(), 4);

  candles[0].low = -1;
  const LaidOut linear{{.content = Candles{.candles = candles, .log = true}}};
  EXPECT_LT(linear.geometry.y.low, -1);
}

TEST(Candles, AViewGivenBackDrawsTheSamePicture) {
  const std::vector<Candle> candles = walk(300);
  Chart chart{.content = Candles{candles}, .view = {.latest = 50}};
  const LaidOut latest{chart};
  EXPECT_DOUBLE_EQ(latest.geometry.x.low, 249.5);
  chart.view = {.x = latest.geometry.x};
  EXPECT_TRUE(LaidOut{chart}.image == latest.image);
}

TEST(Scatter, PlacesPointsOnLogAxes) {
  const std::vector<double> x{1, 10, 100, -5};
  const std::vector<double> y{1e9, 1e12, 1e15, 1};
  const LaidOut chart{{.content = Plot{{Scale::log}, {Scale::log}, {{.x = x, .y = y, .mark = Mark::points}}}}};
  const Geometry& plot = chart.geometry;
  EXPECT_EQ(chart.image.at(static_cast<int>(plot.left + plot.width / 2), static_cast<int>(plot.top + plot.height / 2)),
            hex_of(Ink::blue));
  EXPECT_GT(plot.y.low, 1e8);
}

TEST(HeatMap, ShowsOneHotCellAmongManyAndLeavesAbsentOnesEmpty) {
  std::vector<float> values(std::size_t{3000} * 600, 0);
  values[450 * 3000 + 750] = 1;
  std::fill_n(values.begin(), 100 * 3000, std::nanf(""));
  const LaidOut chart{{.content = HeatMap{values, 3000}}};
  const Palette& palette = Palette::of(Theme::dark, true);
  const std::uint32_t hottest = hex_of(palette.colours()[palette.coldest() + kHeatLevels - 1]);
  EXPECT_EQ(chart.image.count(hottest, chart.column(0.25) - 1, chart.row(0.75) - 1, chart.column(0.25) + 2,
                              chart.row(0.75) + 2),
            1);
  EXPECT_EQ(chart.image.at(chart.column(0.5), chart.row(0.5)), hex_of(palette.colours()[palette.coldest()]));
  EXPECT_EQ(chart.image.at(chart.column(0.5), chart.row(0.1)), hex_of(Ink::paper));
}

TEST(Text, OfOtherScriptsHasItsOwnGlyphsAndLongTextIsCut) {
  const auto picture = [](const std::string& title) { return LaidOut{{title, "", Bars{}}}.image; };
  EXPECT_FALSE(picture("Ж") == picture("Щ"));
  EXPECT_FALSE(picture("é") == picture("e"));
  EXPECT_TRUE(picture("a\xFF") == picture("a\uFFFD"));
  EXPECT_TRUE(picture("a\nb") == picture("a b"));
  EXPECT_TRUE(picture(std::string(200, 'w')) == picture(std::string(2'000'000, 'w')));
}

TEST(Layout, NamesWhatIsWrongWithItsInput) {
  const std::vector<double> three{1, 3, 2};
  const std::vector<float> five(5);
  std::vector<Candle> candles = walk(3);
  std::swap(candles[1], candles[2]);
  const auto refusal = [](Content content, View view = {}) {
    return error_of(render(Chart{.content = std::move(content), .view = view}));
  };
  EXPECT_THAT(refusal(Candles{candles}), HasSubstr("candle 2 is older"));
  EXPECT_THAT(refusal(Plot{.series = {{"load", three, three}}}), HasSubstr("\"load\" has an x that falls at point 2"));
  EXPECT_THAT(refusal(Plot{.series = {{"", std::span{three}.first(2), three}}}),
              HasSubstr("2 x values for 3 y values"));
  EXPECT_THAT(refusal(Plot{.series = {{.y = three, .x_step = 0}}}), HasSubstr("in steps of 0"));
  EXPECT_THAT(refusal(HeatMap{five, 2}), HasSubstr("5 values do not make rows of 2"));
  EXPECT_THAT(refusal(Plot{}, {.x = Range{2, 1}}), HasSubstr("shows nothing"));
  EXPECT_THAT(refusal(Plot{{Scale::log}}, {.x = Range{0, 1}}), HasSubstr("log axis"));
}

TEST(Size, IsReadAndAnAbsurdOneIsRefused) {
  EXPECT_EQ(must(parse_size("800X400@1.5x")), (Size{800, 400, 1.5}));
  for (const char* bad : {"", "800", "800x", "8.5x400", "800x400@", "1x2x3"})
    EXPECT_THAT(error_of(parse_size(bad)), HasSubstr("not a size"));
  EXPECT_THAT(error_of(parse_size("99999999999x600")), HasSubstr("too large"));
  EXPECT_THAT(error_of(parse_size("5000x600@2")), HasSubstr("too large"));
  EXPECT_THAT(error_of(parse_size("0x600")), HasSubstr("too small"));
  EXPECT_THAT(error_of(render(Chart{}, {{800, 600, kAbsent}})), HasSubstr("ratio"));
}

TEST(Layout, AnyNumbersAtAnySizeGiveAPictureOrAnError) {
  constexpr std::array kAwkward{0.0, -0.0, 1.0,   -1.0,  2.5,    1e-310,  1e-300,   1e-9,
                                1e9, 1e18, -1e18, 1e308, -1e308, kAbsent, kInfinity};
  std::mt19937 random{11};
  const auto any = [&] { return kAwkward[random() % kAwkward.size()]; };
  const auto any_range = [&] { return random() % 3 == 0 ? std::optional{Range{any(), any()}} : std::nullopt; };
  const auto any_axis = [&] {
    return Axis{static_cast<Scale>(random() % 5), "name", random() % 2 == 0 ? "W" : "", random() % 2 == 0};
  };
  Renderer renderer;
  int drawn = 0;
  for (int round = 0; round < 3000; ++round) {
    std::vector<Candle> candles(random() % 5);
    std::vector<double> values(random() % 2 == 0 ? random() % 5 : 900);
    std::int64_t time = static_cast<std::int64_t>(random()) << (random() % 31);
    for (Candle& candle : candles)
      candle = {time += static_cast<std::int64_t>(random() % 3) << (random() % 58), any(), any(), any(), any(), any()};
    std::ranges::generate(values, any);
    const std::vector<float> cells{static_cast<float>(any()), static_cast<float>(any())};
    const std::vector<Region> regions{{{any(), any()}, any_range(), "region"}};
    const std::array<Content, 4> contents{
        Candles{candles, {{static_cast<IndicatorKind>(random() % 4), 2}}},
        Plot{any_axis(),
             any_axis(),
             {{"line", {}, values, any(), std::abs(any()), static_cast<Mark>(random() % 3)}},
             regions,
             {{any()}}},
        HeatMap{cells, 1 + random() % 2, any_range().value_or(Range{}), any_range().value_or(Range{}), any_axis(),
                any_axis(), any_axis(), any_range(), regions},
        Bars{{{"one", any()}, {"two", any()}}}};
    const Chart chart{
        "Title",        "",     contents[random() % 4], {any_range(), any_range(), random() % 4 == 0 ? any() : 0},
        Point{100, 60}, "stale"};
    const Size size{static_cast<int>(16 + random() % 450), static_cast<int>(16 + random() % 200),
                    random() % 2 == 0 ? 0.5 : 1.25};
    const Result<Frame> frame = renderer.render(chart, {size});
    if (!frame) continue;
    if (++drawn % 10 == 0) {
      EXPECT_EQ(Image::decode(frame->bytes).width, std::lround(size.width * size.ratio));
    }
    ASSERT_TRUE(check(View{frame->geometry.x, frame->geometry.y})) << round;
  }
  EXPECT_GT(drawn, 1000);
}

}  // namespace
}  // namespace warpglass::chart
