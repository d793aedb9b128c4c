#pragma once

#include <cmath>
#include <random>

#include "chart/draw/palette.hpp"
#include "chart/renderer.hpp"
#include "support/environment.hpp"
#include "support/image.hpp"

namespace warpglass::chart {

using test::error_of;
using test::Image;
using test::must;
using testing::ElementsAre;
using testing::HasSubstr;

inline constexpr std::int64_t kMinuteNs = 60'000'000'000;
inline constexpr std::int64_t kMarch5 = 1'709'596'800'000'000'000;  // of 2024, a Tuesday

inline std::uint32_t hex_of(Rgb colour) { return colour.red << 16 | colour.green << 8 | colour.blue; }
inline std::uint32_t hex_of(Ink ink, Theme theme = Theme::dark) {
  const Palette& palette = Palette::of(theme, false);
  return hex_of(palette.colours()[palette.solid(ink)]);
}

inline std::vector<Candle> walk(int count, double price = 100, double step = 1) {
  std::mt19937 random{7};
  std::uniform_real_distribution<double> any{-step, step};
  std::vector<Candle> candles;
  for (int index = 0; index < count; ++index) {
    const double open = std::exchange(price, price + any(random));
    candles.push_back({kMarch5 + index * kMinuteNs, open, std::max(open, price) + std::abs(any(random)),
                       std::min(open, price) - std::abs(any(random)), price, 1.0 + index % 7});
  }
  return candles;
}

// Between them they use every kind of shape.
struct Samples {
  Samples() {
    std::mt19937 random{3};
    for (int index = 0; index < 3000; ++index) {
      noise.push_back(static_cast<double>(random() % 100));
      heat.push_back(static_cast<float>(index % 37));
      if (index < 40) wave.push_back(index == 20 ? kAbsent : 50 + 70 * std::sin(index / 4.0));
    }
  }

  std::vector<Chart> charts() const {
    return {{"Čaj Ω",
             "1m",
             Candles{candles, {{IndicatorKind::bollinger, 5}, {IndicatorKind::vwap}}},
             {},
             Point{90, 80},
             "stale"},
            {"Noise", "",
             Plot{{Scale::elapsed}, {}, {{.name = "one", .y = noise}}, {{{500, 900}, {}, "here"}}, {{90, "limit"}}}},
            {"Wave",
             "",
             Plot{{}, {}, {{.y = wave, .mark = Mark::area}, {.y = wave, .mark = Mark::points}}},
             {.y = Range{0, 100}}},
            {"Heat", "", HeatMap{.values = heat, .columns = 60, .regions = {{{0.2, 0.5}, Range{0.1, 0.6}, "burst"}}}},
            {"Bars", "", Bars{{{"first", 2, "two"}, {"second", -1, "minus one", Hue::red}}}},
            {.content = Candles{}}};
  }

  std::vector<Candle> candles = walk(40);
  std::vector<double> noise;
  std::vector<double> wave;
  std::vector<float> heat;
};

}  // namespace warpglass::chart
