#include "chart/draw/palette.hpp"

#include <algorithm>
#include <cmath>

#include "chart/cpu/kernels.hpp"

namespace warpglass::chart {
namespace {

struct ThemeColours {
  std::uint32_t grid;
  std::uint32_t border;
  std::array<std::uint32_t, kInks> inks;
};

constexpr std::array<ThemeColours, 2> kThemes{{
    {0x1E2330,
     0x2C3140,
     {0x3D7EFF, 0xFF9A1F, 0x22AB94, 0xB072F2, 0x22BFE0, 0xF3505A, 0xE3C235, 0xF26BB0, 0x858B9B, 0xD8DCE6, 0xFFFFFF,
      0x121621}},
    {0xEFF2F7,
     0xDADEE7,
     {0x2563F5, 0xEE7D00, 0x0A9981, 0x8A43DB, 0x0599BC, 0xEF3644, 0xB89400, 0xDB3F93, 0x6E7484, 0x161A25, 0xFFFFFF,
      0xFFFFFF}},
}};

// From night through violet and ember to pale yellow. Lightness rises all the way, so it also reads in grey.
constexpr std::array<std::uint32_t, 9> kHeatStops{0x05061A, 0x1B1449, 0x47187A, 0x7A2382, 0xB0327A,
                                                  0xE04E5C, 0xF8843B, 0xFDC04E, 0xFCF6B8};

constexpr int kGradientSteps = 36;
constexpr double kGradientOpacity = 0.42;  // of its strongest step
constexpr int kGridSteps = 5;              // how much stronger a gradient is over the grid
constexpr double kFaintOpacity = 0.07;

// How often each colour starts a token in a usual chart of some 20,000. The encoder's codes are made from these.
constexpr std::uint32_t kBackgroundWeight = 1600;
constexpr std::uint32_t kGridWeight = 230;
constexpr std::uint32_t kHeatWeight = 1500;
constexpr std::uint32_t kRareWeight = 2;
struct InkWeights {
  std::uint32_t solid;
  std::uint32_t in_text;
  std::uint32_t in_lines;
};
constexpr std::array<InkWeights, kHues + 1> kInkWeights{{{750, 20, 170},
                                                         {150, 5, 30},
                                                         {450, 110, 8},
                                                         {60, 0, 6},
                                                         {30, 0, 4},
                                                         {400, 110, 8},
                                                         {20, 0, 3},
                                                         {20, 0, 3},
                                                         {350, 450, 6},
                                                         {60, 45, 2}}};

Rgb rgb_of(std::uint32_t hex) {
  return {static_cast<std::uint8_t>(hex >> 16), static_cast<std::uint8_t>(hex >> 8), static_cast<std::uint8_t>(hex)};
}

Rgb mixed(Rgb beneath, Rgb ink, double share) {
  const auto channel = [share](int from, int to) {
    return static_cast<std::uint8_t>((from * 2 + 1 + static_cast<int>((to - from) * share * 2)) / 2);
  };
  return {channel(beneath.red, ink.red), channel(beneath.green, ink.green), channel(beneath.blue, ink.blue)};
}

Rgb heat_colour(int level) {
  const double place = level * static_cast<double>(kHeatStops.size() - 1) / (kHeatLevels - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(place), kHeatStops.size() - 2);
  return mixed(rgb_of(kHeatStops[stop]), rgb_of(kHeatStops[stop + 1]), place - static_cast<double>(stop));
}

std::uint32_t weight_of(Ink ink, int coverage) {
  const InkWeights& weights = kInkWeights[static_cast<std::size_t>(ink)];
  return coverage == kSolid ? weights.solid : weights.in_lines + (is_text_coverage(coverage) ? weights.in_text : 0);
}

std::vector<Colour> blend_table(std::span<const Rgb> colours, const ThemeColours& theme) {
  std::vector<Colour> blends(std::size_t{kInks} * kBlendsOfInk);
  std::vector<Rgb> wanted(colours.size() * kCoverages);
  for (int ink = 0; ink < kInks; ++ink) {
    for (std::size_t at = 0; at < wanted.size(); ++at) {
      const double share = static_cast<double>(at % kCoverages) / kSolid;
      wanted[at] = mixed(colours[at / kCoverages], rgb_of(theme.inks[ink]), share);
    }
    Colour* of_ink = &blends[std::size_t{kBlendsOfInk} * ink];
    find_nearest(colours, wanted, of_ink);
    for (std::size_t beneath = 0; beneath < colours.size(); ++beneath) {
      of_ink[beneath * kCoverages] = static_cast<Colour>(beneath);
    }
  }
  return blends;
}

template <Theme Which, bool Heat>
const Palette& shared_palette() {
  // Never destroyed: a live renderer's thread may outlast main().
  static const Palette* const palette = new Palette{Which, Heat};
  return *palette;
}

}  // namespace

const Palette& Palette::of(Theme theme, bool heat) {
  if (theme == Theme::dark) return heat ? shared_palette<Theme::dark, true>() : shared_palette<Theme::dark, false>();
  return heat ? shared_palette<Theme::light, true>() : shared_palette<Theme::light, false>();
}

Palette::Palette(Theme theme, bool heat) {
  const ThemeColours& colours = kThemes[static_cast<std::size_t>(theme)];
  const auto ink = [&](Ink which) { return rgb_of(colours.inks[static_cast<std::size_t>(which)]); };
  const auto add_ramp = [&](Ink which, int steps) {
    for (int step = 1; step <= steps; ++step) {
      add(mixed(ink(Ink::paper), ink(which), static_cast<double>(step) / steps),
          weight_of(which, step * kSolid / steps));
    }
  };

  add(ink(Ink::paper), kBackgroundWeight);
  grid_ = add(rgb_of(colours.grid), kGridWeight);
  border_ = add(rgb_of(colours.border), kRareWeight);
  add(ink(Ink::white), 10 * kRareWeight);
  add_ramp(Ink::text, kSolid);
  const int white_steps = heat ? 3 : 6;
  for (int hue = 0; hue < kHues; ++hue) {
    const auto which = static_cast<Ink>(hue);
    add_ramp(which, heat ? 7 : kSolid);
    faint_[hue] = add(mixed(ink(Ink::paper), ink(which), kFaintOpacity), kRareWeight);
    add(mixed(rgb_of(colours.grid), ink(which), kFaintOpacity), kRareWeight);
    for (int step = 1; step < white_steps; ++step) {
      add(mixed(ink(which), ink(Ink::white), static_cast<double>(step) / white_steps), 4 * kRareWeight);
    }
  }
  const auto next = static_cast<Colour>(colours_.size());
  if (heat) {
    coldest_ = next;
    for (int level = 0; level < kHeatLevels; ++level) add(heat_colour(level), kHeatWeight);
  } else {
    gradient_ = next;
    for (int step = 1; step <= kGradientSteps; ++step) {
      add(mixed(ink(Ink::paper), ink(Ink::blue), kGradientOpacity * step / kGradientSteps), kRareWeight);
    }
  }
  blends_ = blend_table(colours_, colours);
}

Colour Palette::add(Rgb colour, std::uint32_t weight) {
  colours_.push_back(colour);
  weights_.push_back(weight);
  return static_cast<Colour>(colours_.size() - 1);
}

std::array<Colour, 2> Palette::wash(Ink ink, double depth, bool faint) const {
  if (faint) {
    const Colour colour = faint_[static_cast<std::size_t>(ink)];
    return {colour, static_cast<Colour>(colour + 1)};
  }
  if (ink != Ink::blue || !gradient_) return {over(kBackground, ink, 2), over(kBackground, ink, 3)};
  const int step = *gradient_ + static_cast<int>((1 - depth) * (kGradientSteps - kGridSteps - 1));
  return {static_cast<Colour>(step), static_cast<Colour>(step + kGridSteps)};
}

const Codebook& Palette::codebook(Format format) const {
  const auto index = static_cast<std::size_t>(format);
  std::call_once(codebook_made_[index], [&] { codebooks_[index] = make_codebook(format, colours_, weights_); });
  return *codebooks_[index];
}

}  // namespace warpglass::chart
