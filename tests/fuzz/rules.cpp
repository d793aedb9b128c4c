// A rule of an alert or a breakpoint.

#include <array>
#include <cmath>

#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"
#include "rules/rule.hpp"

namespace warpglass::fuzz {
namespace {

constexpr std::array kStates{"healthy", "warning", "critical"};

// One of each unit and kind.
const auto kRuleFields = std::to_array<rules::Field>({{"temperature_celsius", "C"},
                                                      {"power_watts", "W"},
                                                      {"power_limit_watts", "W"},
                                                      {"busy_pct", "%"},
                                                      {"clock_mhz", "MHz"},
                                                      {"duration", "s"},
                                                      {"bytes", "B"},
                                                      {"bandwidth", "B/s"},
                                                      {"count", ""},
                                                      {"kernel", "", true},
                                                      {"status", "", true, kStates}});

rules::Value some_fact(std::size_t field) {
  if (kRuleFields[field].is_text) return std::string_view{"warning"};
  return field == 3 ? rules::Value{} : rules::Value{10.0 * static_cast<double>(field)};
}

void require_finite_numbers(const rules::Condition& condition) {
  for (const rules::Condition& part : condition.parts) require_finite_numbers(part);
  const auto* comparison = std::get_if<rules::Comparison>(&condition.test);
  const auto* number = comparison ? std::get_if<double>(&comparison->other) : nullptr;
  require(!number || std::isfinite(*number), "a rule's numbers are finite");
}

}  // namespace

void try_rules(std::string_view input) {
  const auto rule = rules::parse_rule(input, kRuleFields);
  if (!is_accepted(rule)) return require_printable(rule.error().message + rule.error().fix);
  require_finite_numbers(rule->condition);
  require(rule->hold >= Duration{}, "a hold is not negative");
  const rules::Truth truth = rule->truth(some_fact);

  const auto again = rules::parse_rule(rule->text, kRuleFields);
  require(again && again->hold == rule->hold && again->truth(some_fact) == truth, "a rule's text is the rule");
  if (const auto opposite = rules::parse_rule("not (" + rule->text + ")", kRuleFields)) {
    require(
        static_cast<int>(opposite->truth(some_fact)) == static_cast<int>(rules::Truth::yes) - static_cast<int>(truth),
        "'not' swaps yes and no");
  }
}

}  // namespace warpglass::fuzz
