#pragma once

#include <optional>
#include <string_view>

#include "base/decimal.hpp"

namespace warpglass {

// A frame as PyTorch writes it, and as spans of kind `frame` are named: "train.py(41): load".
struct FrameText {
  std::string_view file;
  std::int64_t line = 0;
  std::string_view function;
};

inline std::optional<FrameText> parse_frame(std::string_view text) {
  const std::size_t close = text.find("): ");
  const std::size_t open = close == std::string_view::npos ? close : text.rfind('(', close);
  const auto line =
      open == std::string_view::npos ? std::nullopt : parse_integer(text.substr(open + 1, close - open - 1));
  if (!line) return std::nullopt;
  return FrameText{text.substr(0, open), *line, text.substr(close + 3)};
}

}  // namespace warpglass
