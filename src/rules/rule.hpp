#pragma once

// The one language of alerts and breakpoints: `temperature_celsius > 85 and not fan_pct > 90 for 30s`.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/function_ref.hpp"
#include "base/result.hpp"
#include "base/time.hpp"

namespace warpglass::rules {

inline constexpr std::size_t kLongestRule = 1000;
inline constexpr int kDeepestNesting = 32;

// Something that a rule may ask about.
struct Field {
  std::string_view name;
  std::string_view unit;  // as the sensor table writes them; "s" for a length of time
  bool is_text = false;
  std::span<const char* const> choices;  // all that a text can be, when that is known
};

// Absent, a number in its field's unit, or text.
using Value = std::variant<std::monostate, double, std::string_view>;
// Gives the value of the field at this place in the vocabulary.
using Facts = FunctionRef<Value(std::size_t)>;

// What depends on an absent value is unknown, and so is its negation.
enum class Truth : std::uint8_t { no, unknown, yes };

enum class Relation : std::uint8_t { less, at_most, greater, at_least, equal, unequal, contains, lacks };

struct Comparison {
  std::size_t field = 0;
  Relation relation{};
  std::variant<double, std::string, std::size_t> other;  // a number, a text or another field
};

enum class Connective : std::uint8_t { all, any, opposite };

struct Condition {
  std::variant<Comparison, Connective> test;
  std::vector<Condition> parts;  // of a connective
};

struct Rule {
  std::string text;
  Condition condition;
  Duration hold{};                  // after `for`
  std::vector<std::size_t> fields;  // those that it names, each once

  Truth truth(Facts facts) const;
};

// An error names the column, quotes the rule with a mark at that place, and suggests a near name.
Result<Rule> parse_rule(std::string_view text, std::span<const Field> vocabulary);

// Follows one rule on one subject through time.
class Trigger {
 public:
  explicit Trigger(Duration hold) : hold_(hold) {}

  // True when the rule has now held for long enough, and not again until it has been false. An unknown starts the
  // wait anew.
  bool fires(Time time, Truth truth);
  bool is_firing() const { return is_firing_; }

 private:
  Duration hold_;
  std::optional<Time> since_;
  bool has_fired_ = false;
  bool is_firing_ = false;
};

}  // namespace warpglass::rules
