#pragma once

#include <array>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "chart/chart.hpp"
#include "chart/draw/shape.hpp"
#include "chart/encode/codebook.hpp"
#include "chart/options.hpp"

namespace warpglass::chart {

// What can be laid over other colours with partial coverage. The hues come first, in their order.
enum class Ink : std::uint8_t { blue, orange, green, purple, cyan, red, yellow, pink, grey, text, white, paper };
inline constexpr int kHues = static_cast<int>(enum_names(Hue{}).size());
inline constexpr int kInks = static_cast<int>(Ink::paper) + 1;
constexpr Ink ink_of(Hue hue) { return static_cast<Ink>(hue); }

inline constexpr int kHeatLevels = 128;

// A theme's colours, at most kMostColours. A blend that it lacks becomes the nearest that it has, so it holds those
// that charts are made of: each ink over the background, and white over each hue.
class Palette {
 public:
  // With `heat`, half of it goes to a heat map's scale.
  static const Palette& of(Theme theme, bool heat);
  Palette(Theme theme, bool heat);

  Colour solid(Ink ink) const { return over(kBackground, ink, kSolid); }
  Colour over(Colour beneath, Ink ink, int coverage) const {
    return blends_[static_cast<int>(ink) * kBlendsOfInk + beneath * kCoverages + coverage];
  }
  Colour grid() const { return grid_; }
  Colour border() const { return border_; }
  Colour coldest() const { return coldest_; }  // the first of kHeatLevels
  // The colours of an area, over the background and over the grid, at a depth from 0 to 1 below its top.
  std::array<Colour, 2> wash(Ink ink, double depth, bool faint) const;

  std::span<const Rgb> colours() const { return colours_; }
  std::span<const Colour> blends() const { return blends_; }
  const Codebook& codebook(Format format) const;

 private:
  Colour add(Rgb colour, std::uint32_t weight);

  std::vector<Rgb> colours_;
  std::vector<std::uint32_t> weights_;
  std::vector<Colour> blends_;
  Colour grid_ = 0;
  Colour border_ = 0;
  Colour coldest_ = 0;
  std::optional<Colour> gradient_;  // its faintest
  std::array<Colour, kHues> faint_{};
  mutable std::array<std::once_flag, 2> codebook_made_;
  mutable std::array<std::optional<Codebook>, 2> codebooks_;
};

}  // namespace warpglass::chart
