#include "chart/layout/label.hpp"

#include <fmt/format.h>  // defines vformat_to, which clang and GCC mangle differently

#include <charconv>
#include <cmath>

namespace warpglass::chart {
namespace {

constexpr std::string_view kMinus = "\u2212";
constexpr int kMostDigits = 15;
constexpr double kLargestPlain = 1e13;
constexpr double kSmallestPlain = 1e-5;
constexpr double kSmallestPlainPrice = 1e-8;

constexpr int kNoPrefix = 4;
constexpr std::array<std::string_view, 11> kSiPrefixes{"p", "n", "\u00B5", "m", "", "k", "M", "G", "T", "P", "E"};
constexpr std::array<std::string_view, 5> kCountPrefixes{"", "K", "M", "B", "T"};
constexpr std::array<std::string_view, 7> kBinaryPrefixes{"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
constexpr std::array<std::string_view, 5> kDivisibleUnits{"W", "J", "V", "A", "s"};
constexpr std::array<std::string_view, 11> kMultipliedUnits{"W",  "J",    "V",      "Hz",    "B",  "B/s",
                                                            "Bd", "FLOP", "FLOP/s", "bit/s", "S/s"};

int exponent_of(double value) { return value > 0 ? static_cast<int>(std::floor(std::log10(value) + 1e-9)) : 0; }
int decimals_for(double step) { return std::clamp(-exponent_of(step), 0, kMostDigits); }

Notation scientific_notation(std::string_view unit, double magnitude, double step) {
  const int decimals = std::clamp(exponent_of(magnitude) - exponent_of(step), 0, kMostDigits);
  return {.decimals = decimals, .scientific = true, .unit = unit};
}

bool is_among(std::span<const std::string_view> units, std::string_view unit) {
  return std::ranges::find(units, unit) != units.end();
}

// Of the newest candles. Empty for prices that were computed rather than quoted.
std::optional<int> quoted_decimals(std::span<const Candle> candles, int most_decimals) {
  constexpr std::size_t kLookedAt = 16;
  int decimals = 0;
  double scale = 1;
  for (const Candle& candle : candles.last(std::min(candles.size(), kLookedAt))) {
    for (const double price : {candle.open, candle.high, candle.low, candle.close}) {
      // Wide enough for prices that have been through a float.
      while (std::abs(price * scale - std::rint(price * scale)) > 1e-7 * std::abs(price * scale)) {
        scale *= 10;
        if (++decimals > most_decimals) return std::nullopt;
      }
    }
  }
  return decimals;
}

void append_grouped(Label& label, std::string_view number) {
  std::size_t whole = std::min(number.find('.'), number.size());
  for (; whole > 3; whole = (whole - 1) / 3 * 3) {
    const std::size_t group = (whole - 1) % 3 + 1;
    label.append(number.substr(0, group)).append(",");
    number.remove_prefix(group);
  }
  label.append(number);
}

// From "1.50e-07" to "1.50e-7", with a real minus.
void append_scientific(Label& label, std::string_view number) {
  const std::size_t mark = number.find('e');
  std::string_view exponent = number.substr(mark + 2);
  if (exponent.starts_with('0')) exponent.remove_prefix(1);
  label.append(number.substr(0, mark + 1)).append(number[mark + 1] == '-' ? kMinus : "").append(exponent);
}

}  // namespace

Label& Label::add_formatted(fmt::string_view format, fmt::format_args arguments) {
  const std::size_t room = text_.size() - size_;
  size_ += std::min(room, fmt::vformat_to_n(text_.data() + size_, room, format, arguments).size);
  return *this;
}

Notation notation_for(Scale scale, std::string_view unit, double magnitude, double step) {
  Notation notation{.unit = unit == "C" ? "\u00B0C" : unit};
  const int thousands = static_cast<int>(std::floor(exponent_of(magnitude) / 3.0));
  const auto choose = [&](std::span<const std::string_view> prefixes, int none, int power, double base) {
    if (none + power < 0 || none + power >= std::ssize(prefixes)) return;
    notation.prefix = prefixes[none + power];
    notation.divisor = std::pow(base, power);
  };
  if (scale == Scale::bytes) {
    if (unit.empty()) notation.unit = "B";
    if (magnitude >= 1) choose(kBinaryPrefixes, 0, std::ilogb(magnitude) / 10, 1024);
  } else if (unit.empty()) {
    if (magnitude >= 1e5) choose(kCountPrefixes, 0, thousands, 1000);
  } else if (thousands < 0 ? is_among(kDivisibleUnits, unit) : is_among(kMultipliedUnits, unit)) {
    choose(kSiPrefixes, kNoPrefix, thousands, 1000);
  }
  const double shown = magnitude / notation.divisor;
  if (shown >= kLargestPlain || (shown > 0 && shown < kSmallestPlain)) {
    return scientific_notation(notation.unit, magnitude, step);
  }
  notation.decimals = decimals_for(step / notation.divisor);
  return notation;
}

Notation price_notation(std::span<const Candle> candles, double magnitude, double step) {
  if (magnitude >= kLargestPlain || (magnitude > 0 && magnitude < kSmallestPlainPrice)) {
    return scientific_notation({}, magnitude, std::min(step / 10, magnitude / 1000));
  }
  const int exponent = exponent_of(magnitude);
  const int usual = exponent >= 6 ? 0 : 2;
  const int decimals = quoted_decimals(candles, std::max(usual, 5 - exponent)).value_or(3 - exponent);
  return {.decimals = std::max({decimals, usual, decimals_for(step)})};
}

Label written(double value, const Notation& notation) {
  Label label;
  if (!std::isfinite(value)) return label.append("n/a");
  const double size = std::abs(value) / notation.divisor;
  const bool scientific = size != 0 && (notation.scientific || size >= 1000 * kLargestPlain);
  std::array<char, 48> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), size,
                                  scientific ? std::chars_format::scientific : std::chars_format::fixed,
                                  size == 0 && notation.scientific ? 0 : notation.decimals)
                        .ptr;
  const std::string_view number{digits.data(), end};
  if (value < 0 && number.find_first_not_of("0.") != std::string_view::npos) label.append(kMinus);
  (scientific ? append_scientific : append_grouped)(label, number);
  if (!notation.unit.empty() && notation.unit != "%") label.append(" ");
  return label.append(notation.prefix).append(notation.unit);
}

Label written_briefly(double value, std::string_view unit) {
  const double size = std::isfinite(value) ? std::abs(value) : 0;
  Notation notation = notation_for(Scale::linear, unit, size, size / 100);
  if (size == std::floor(size) && notation.divisor == 1 && !notation.scientific) notation.decimals = 0;
  return written(value, notation);
}

}  // namespace warpglass::chart
