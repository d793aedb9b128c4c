#include "base/units.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <span>

namespace warpglass {
namespace {

std::string three_digits(double value) {
  const double size = std::abs(value);
  return fmt::format("{:.{}f}", value, size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2);
}

std::string scaled(double value, double step, std::span<const std::string_view> units) {
  std::size_t index = 0;
  for (; std::abs(value) >= step - 0.5 && index + 1 < units.size(); ++index) value /= step;
  const bool whole = index == 0 && value == std::floor(value);
  return fmt::format("{} {}", whole ? fmt::format("{:.0f}", value) : three_digits(value), units[index]);
}

}  // namespace

std::string format_duration(Duration duration) {
  constexpr std::array<std::string_view, 4> kUnits{"ns", "us", "ms", "s"};
  return scaled(static_cast<double>(duration.count()), 1000, kUnits);
}

std::string format_bytes(std::int64_t bytes) {
  constexpr std::array<std::string_view, 6> kUnits{"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
  return scaled(static_cast<double>(bytes), 1024, kUnits);
}

std::string format_si(double value, std::string_view unit) {
  constexpr std::array<std::string_view, 6> kPrefixes{"", "k", "M", "G", "T", "P"};
  return scaled(value, 1000, kPrefixes).append(unit);
}

std::string format_percent(double share) { return fmt::format("{:.1f}%", share * 100); }

std::string format_count(std::int64_t count) {
  std::string text = std::to_string(count);
  const std::size_t sign = count < 0 ? 1 : 0;
  for (std::size_t at = text.size(); at > sign + 3; at -= 3) text.insert(at - 3, ",");
  return text;
}

std::string count_of(std::int64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", format_count(count), count == 1 ? one : many);
}

std::string exact_microseconds(Duration duration) {
  const std::int64_t ns = duration.count();
  const std::uint64_t size = ns < 0 ? -static_cast<std::uint64_t>(ns) : ns;
  std::string text = fmt::format("{}{}.{:03}", ns < 0 ? "-" : "", size / 1000, size % 1000);
  while (text.back() == '0') text.pop_back();
  if (text.back() == '.') text.pop_back();
  return text;
}

}  // namespace warpglass
