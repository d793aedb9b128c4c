#include "cli/command.hpp"

#include <fmt/core.h>

#include "base/decimal.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace warpglass::cli {

Option flag(std::string names, std::string help, bool& target) {
  return option(std::move(names), "", std::move(help), target, [](std::string_view) { return Result<bool>{true}; });
}

Result<std::string> some_text(std::string_view text) {
  if (text.empty()) return Error{"it is empty"};
  return std::string(text);
}

std::function<Result<int>(std::string_view)> integer_between(int least, int most) {
  return [=](std::string_view text) -> Result<int> {
    const auto value = parse_double(text);
    if (value && *value >= least && *value <= most && *value == static_cast<int>(*value))
      return static_cast<int>(*value);
    return Error{fmt::format("'{}' is not a whole number from {} to {}", text, least, most)};
  };
}

std::function<Result<double>(std::string_view)> number_between(double least, double most) {
  return [=](std::string_view text) -> Result<double> {
    const auto value = parse_double(text);
    if (value && *value >= least && *value <= most) return *value;
    return Error{fmt::format("'{}' is not a number from {} to {}", printable(text), least, most)};
  };
}

std::function<Result<double>(std::string_view)> percentage_between(double least, double most) {
  return [=](std::string_view text) -> Result<double> {
    const auto value = parse_double(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
    if (value && *value >= least && *value <= most) return *value;
    return Error{fmt::format("'{}' is not a percentage from {} to {}", text, least, most)};
  };
}

std::function<Result<Duration>(std::string_view)> duration_between(Duration least, Duration most) {
  return [=](std::string_view text) -> Result<Duration> {
    auto value = parse_duration(text);
    if (!value || (*value >= least && *value <= most)) return value;
    return Error{fmt::format("'{}' is not a time from {}s to {}s", text, seconds(least), seconds(most))};
  };
}

}  // namespace warpglass::cli
