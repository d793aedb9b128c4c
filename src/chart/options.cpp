#include "chart/options.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/decimal.hpp"
#include "base/text.hpp"

namespace warpglass::chart {
namespace {

Status check_sides(double width, double height, double ratio) {
  if (!(ratio >= kLowestRatio && ratio <= kHighestRatio)) {
    return Error{fmt::format("a pixel ratio of {} is outside {} to {}", ratio, kLowestRatio, kHighestRatio)};
  }
  if (std::min(width, height) < kShortestSide) {
    return Error{fmt::format("a picture of {} x {} is too small: each side needs at least {} pixels", width, height,
                             kShortestSide)};
  }
  if (std::round(std::max(width, height) * ratio) > kLongestSide) {
    return Error{fmt::format("a picture of {} x {} pixels is too large: each side may have at most {}",
                             std::round(width * ratio), std::round(height * ratio), kLongestSide)};
  }
  return {};
}

}  // namespace

std::optional<Format> format_of_path(std::string_view path) {
  const std::size_t dot = path.rfind('.');
  return dot == std::string_view::npos ? std::nullopt : enum_named<Format>(lowercased(path.substr(dot + 1)));
}

std::optional<Format> format_of_bytes(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG\r\n\x1A\n")) return Format::png;
  if (bytes.size() >= 12 && bytes.starts_with("RIFF") && bytes.substr(8, 4) == "WEBP") return Format::webp;
  return std::nullopt;
}

Status check(const Size& size) { return check_sides(size.width, size.height, size.ratio); }

Result<Size> parse_size(std::string_view text) {
  const std::string lower = lowercased(trimmed(text));
  const std::vector<std::string_view> parts = split(lower, '@');
  const std::vector<std::string_view> sides = split(parts.empty() ? "" : parts[0], 'x');
  const Error malformed{fmt::format("\"{}\" is not a size", printable(text)), "write it as 1400x600, or 1400x600@2"};
  if (parts.size() > 2 || sides.size() != 2) return malformed;
  std::string_view ratio_text = parts.size() == 2 ? parts[1] : "1";
  if (ratio_text.ends_with('x')) ratio_text.remove_suffix(1);
  const auto width = parse_double(sides[0]);
  const auto height = parse_double(sides[1]);
  const auto ratio = parse_double(ratio_text);
  if (!width || !height || !ratio || *width != std::floor(*width) || *height != std::floor(*height)) return malformed;
  if (const Status status = check_sides(*width, *height, *ratio); !status) return status.error();
  return Size{static_cast<int>(*width), static_cast<int>(*height), *ratio};
}

}  // namespace warpglass::chart
