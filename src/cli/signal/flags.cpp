#include "cli/signal/flags.hpp"

#include <fmt/core.h>

#include "base/decimal.hpp"

namespace warpglass::cli {

std::function<Result<std::size_t>(std::string_view)> count_between(std::size_t least, std::size_t most) {
  return [parse = integer_between(static_cast<int>(least), static_cast<int>(most))](
             std::string_view text) -> Result<std::size_t> {
    const auto value = parse(text);
    if (!value) return value.error();
    return static_cast<std::size_t>(*value);
  };
}

Result<dsp::Window> parse_window(std::string_view text) {
  if (lowercased(text) == "hanning") return dsp::Window::hann;
  if (lowercased(text) == "boxcar") return dsp::Window::rectangular;
  return parse_named<dsp::Window>(text);
}

}  // namespace warpglass::cli
