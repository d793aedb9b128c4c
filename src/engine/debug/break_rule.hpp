#pragma once

// The vocabulary of breakpoints.

#include "model/sensor_table.hpp"
#include "rules/rule.hpp"

namespace warpglass::debug {

// The moments at which rules are tried. The first six are over at once; the others begin a state that lasts.
enum class Occasion : std::uint8_t { kernel, copy, call, range, mark, idle, stack, values, memory, sensors, count };

class Occasions {
 public:
  constexpr Occasions() = default;
  constexpr Occasions(std::initializer_list<Occasion> occasions) {
    for (const Occasion occasion : occasions) bits_ |= 1U << index_of(occasion);
  }

  constexpr bool has(Occasion occasion) const { return (bits_ >> index_of(occasion) & 1) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr void add(Occasions more) { bits_ |= more.bits_; }

 private:
  unsigned bits_ = 0;
};

constexpr bool is_instant(Occasion occasion) { return occasion < Occasion::stack; }

enum class Fact : std::uint8_t {
  name,
  duration,
  bytes,
  blocks,
  threads,
  status,
  stream,
  device,
  idle,
  line,
  function,
  allocated,
  step,
  logged,
  pid,
  rank,
  sensor,
};

struct BreakField {
  std::string name;
  std::string_view unit;
  bool is_text = false;
  Fact fact{};
  Occasions changes_at;  // a rule that names it is tried then
  Occasions known_at;
  std::string_view help;
  std::string_view fix;  // for when nothing gives it a value
  Sensor sensor{};

  // Of a logged value.
  std::string_view series() const;
};

const std::vector<BreakField>& break_fields();

struct BreakRule {
  rules::Rule rule;
  std::vector<BreakField> fields;  // which the rule's places index
  Occasions occasions;             // at which it can be true
};

// Refuses a rule that could never be true.
Result<BreakRule> parse_break_rule(std::string_view text);

}  // namespace warpglass::debug
