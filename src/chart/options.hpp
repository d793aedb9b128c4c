#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/enum_names.hpp"
#include "base/result.hpp"

namespace warpglass::chart {

enum class Theme : std::uint8_t { dark, light };
constexpr auto enum_names(Theme) { return std::array{"dark", "light"}; }

enum class Format : std::uint8_t { webp, png };
constexpr auto enum_names(Format) { return std::array{"webp", "png"}; }

constexpr std::string_view media_type(Format format) { return format == Format::webp ? "image/webp" : "image/png"; }
// By the end of a file's name, in either case.
std::optional<Format> format_of_path(std::string_view path);
// By a file's first bytes.
std::optional<Format> format_of_bytes(std::string_view bytes);

inline constexpr int kShortestSide = 16;   // in CSS pixels
inline constexpr int kLongestSide = 8000;  // in the picture's own pixels
inline constexpr double kLowestRatio = 0.5;
inline constexpr double kHighestRatio = 8;

// In CSS pixels. The picture has `ratio` times as many each way, rounded.
struct Size {
  int width = 1400;
  int height = 600;
  double ratio = 1;

  bool operator==(const Size&) const = default;
};
Status check(const Size& size);
// "1400x600" or "1400x600@2", checked.
Result<Size> parse_size(std::string_view text);

struct Options {
  Size size;
  Theme theme = Theme::dark;
  Format format = Format::webp;

  bool operator==(const Options&) const = default;
};

}  // namespace warpglass::chart
