#include "base/units.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <span>

#include "base/decimal.hpp"
#include "base/text.hpp"

namespace warpglass {
namespace {

constexpr double kMinuteNs = 60e9;
constexpr double kHourNs = 3600e9;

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

struct Multiple {
  std::string_view suffix;
  double factor;
};

std::optional<std::int64_t> parse_quantity(std::string_view text, std::initializer_list<Multiple> multiples) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  const auto number = parse_double(text.substr(0, digits));
  const std::string suffix = lowercased(trimmed(text.substr(digits)));
  for (const Multiple& multiple : multiples) {
    if (!number || suffix != multiple.suffix || *number * multiple.factor > static_cast<double>(kMaxNanoseconds))
      continue;
    return std::llround(*number * multiple.factor);
  }
  return std::nullopt;
}

}  // namespace

std::string format_duration(Duration duration) {
  constexpr std::array<std::string_view, 4> kUnits{"ns", "us", "ms", "s"};
  constexpr std::array<std::string_view, 1> kMinutes{"min"};
  constexpr std::array<std::string_view, 1> kHours{"h"};
  const auto ns = static_cast<double>(duration.count());
  if (std::abs(ns) >= 2 * kHourNs) return scaled(ns / kHourNs, 1, kHours);
  if (std::abs(ns) >= 2 * kMinuteNs) return scaled(ns / kMinuteNs, 1, kMinutes);
  return scaled(ns, 1000, kUnits);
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

Result<Duration> parse_duration(std::string_view text) {
  const auto ns = parse_quantity(text, {{"", 1e9},
                                        {"ns", 1},
                                        {"us", 1e3},
                                        {"ms", 1e6},
                                        {"s", 1e9},
                                        {"m", kMinuteNs},
                                        {"min", kMinuteNs},
                                        {"h", kHourNs},
                                        {"d", 24 * kHourNs}});
  if (!ns) return Error{"'" + std::string(text) + "' is not a length of time", "write it like 250ms, 90s, 5m or 2h"};
  return Duration{*ns};
}

Result<std::int64_t> parse_size(std::string_view text) {
  const auto bytes = parse_quantity(text, {{"", 1},
                                           {"b", 1},
                                           {"kb", 1e3},
                                           {"mb", 1e6},
                                           {"gb", 1e9},
                                           {"tb", 1e12},
                                           {"k", 0x1p10},
                                           {"m", 0x1p20},
                                           {"g", 0x1p30},
                                           {"t", 0x1p40},
                                           {"kib", 0x1p10},
                                           {"mib", 0x1p20},
                                           {"gib", 0x1p30},
                                           {"tib", 0x1p40}});
  if (!bytes) return Error{"'" + std::string(text) + "' is not a size", "write it like 32MiB, 500MB or 2GB"};
  return *bytes;
}

}  // namespace warpglass
