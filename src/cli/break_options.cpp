#include "cli/break_options.hpp"

#include <fmt/core.h>

#include "cli/terminal.hpp"

namespace warpglass::cli {
namespace {

Result<debug::Action> break_action(std::string_view text) {
  if (const auto action = enum_named<debug::Action>(text)) return *action;
  return Error{fmt::format("'{}' is none of mark, save and hold", text)};
}

Status add_break_rule(std::vector<debug::BreakRule>& rules, std::string_view text) {
  auto rule = debug::parse_break_rule(text);
  if (!rule) return rule.error();
  if (rules.size() == debug::kMostBreakpoints)
    return Error{fmt::format("there may be {} breakpoints at most", debug::kMostBreakpoints)};
  rules.push_back(std::move(*rule));
  return {};
}

}  // namespace

std::vector<Option> break_options(debug::DebugOptions& target) {
  target.tell = [](const std::string& text) { remark("warpglass: " + text + "\n"); };
  return {{"--break", "RULE", "Such as 'kernel ~ \"gemm\" and duration > 5ms' or 'loss > 10'; may be repeated",
           [&target](std::string_view text) { return add_break_rule(target.rules, text); }, true},
          option("--on-break", "ACTION",
                 "mark, save the seconds around it, or hold; with no page a hold is only shown (hold)", target.action,
                 break_action)};
}

}  // namespace warpglass::cli
