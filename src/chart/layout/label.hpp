#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "chart/chart.hpp"

namespace warpglass::chart {

// Short text that needs no allocation. What does not fit is cut.
class Label {
 public:
  template <class... Arguments>
  Label& add(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    return add_formatted(format, fmt::make_format_args(arguments...));
  }
  Label& append(std::string_view text) {
    size_ += text.copy(text_.data() + size_, text_.size() - size_);
    return *this;
  }
  operator std::string_view() const { return {text_.data(), size_}; }

 private:
  Label& add_formatted(fmt::string_view format, fmt::format_args arguments);

  std::array<char, 56> text_{};
  std::size_t size_ = 0;
};

// How the numbers of one axis are written.
struct Notation {
  double divisor = 1;
  int decimals = 0;
  bool scientific = false;
  std::string_view prefix;
  std::string_view unit;
};

// For numbers up to `magnitude` that differ by `step`.
Notation notation_for(Scale scale, std::string_view unit, double magnitude, double step);
// With the decimals that the candles are quoted in, or more where `step` needs them.
Notation price_notation(std::span<const Candle> candles, double magnitude, double step);

Label written(double value, const Notation& notation);
// To three or four digits: "1.25K", for a volume.
Label written_briefly(double value, std::string_view unit = {});

}  // namespace warpglass::chart
