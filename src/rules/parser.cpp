#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/decimal.hpp"
#include "base/near_name.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "rules/rule.hpp"
#include "rules/tokens.hpp"

namespace warpglass::rules {
namespace {

constexpr auto kRelations = std::to_array<std::string_view>({"<", "<=", ">", ">=", "==", "!=", "~", "!~"});
constexpr auto kKeywords = std::to_array<std::string_view>({"and", "or", "not", "for"});

struct UnitMultiple {
  std::string_view written;
  std::string_view base;
  double factor;
};

// Times and sizes are read by base/units.hpp, as they are in flags.
constexpr auto kMultiples = std::to_array<UnitMultiple>({{"°C", "C", 1},
                                                         {"mW", "W", 1e-3},
                                                         {"W", "W", 1},
                                                         {"kW", "W", 1e3},
                                                         {"J", "J", 1},
                                                         {"kJ", "J", 1e3},
                                                         {"MJ", "J", 1e6},
                                                         {"kWh", "J", 3.6e6},
                                                         {"mV", "V", 1e-3},
                                                         {"V", "V", 1},
                                                         {"Hz", "Hz", 1},
                                                         {"MHz", "Hz", 1e6},
                                                         {"GHz", "Hz", 1e9}});

// The number in the wanted unit, when the one that it is written in measures the same thing.
std::optional<double> converted(double number, std::string_view written, std::string_view wanted) {
  if (written == wanted) return number;
  if (wanted.ends_with("/s") && written.ends_with("/s"))
    return converted(number, written.substr(0, written.size() - 2), wanted.substr(0, wanted.size() - 2));
  const std::string one = "1" + std::string(written);
  if (const auto time = parse_duration(one); time && wanted == "s")
    return number * static_cast<double>(time->count()) / 1e9;
  if (const auto size = parse_size(one); size && wanted == "B") return number * static_cast<double>(*size);
  for (const UnitMultiple& from : kMultiples) {
    if (from.written == written && from.base == wanted) return number * from.factor;
    for (const UnitMultiple& to : kMultiples) {
      if (from.written == written && to.written == wanted && from.base == to.base)
        return number * from.factor / to.factor;
    }
  }
  return std::nullopt;
}

class Parser {
 public:
  Parser(std::string_view text, std::span<const Field> vocabulary)
      : text_(text), vocabulary_(vocabulary), tokens_(tokens_of(text)) {}

  Result<Rule> parse() {
    auto condition = parse_joined(Connective::any, 0);
    if (!condition) return condition.error();
    Rule rule{std::string(trimmed(text_)), std::move(*condition), {}, fields_};
    const bool has_hold = take("for");
    if (has_hold) {
      const Token& start = next();
      const auto hold = parse_number({.name = "'for'", .unit = "s"});
      if (!hold) return hold.error();
      if (*hold < 0 || *hold > seconds(kLongestHold)) return error_at(start, "the time must be from 0 to 7 days");
      rule.hold = std::chrono::round<Duration>(std::chrono::duration<double>{*hold});
    }
    if (next().kind == Token::Kind::end) return rule;
    return has_hold ? expected("the end of the rule", "put 'for' last") : expected("'and', 'or' or 'for'");
  }

 private:
  static constexpr Duration kLongestHold = std::chrono::days{7};

  const Token& next() const { return tokens_[at_]; }
  bool is_next(std::string_view written) const { return lowercased(next().written) == written; }
  bool take(std::string_view written) {
    if (!is_next(written)) return false;
    ++at_;
    return true;
  }
  bool is_keyword_next() const {
    return std::any_of(kKeywords.begin(), kKeywords.end(), [&](std::string_view word) { return is_next(word); });
  }

  Error error_at(const Token& token, std::string_view what, std::string fix = "") const {
    const std::string_view before = text_.substr(0, token.offset);
    return {fmt::format("column {}: {}: {}>>>{}", text_width(repaired_utf8(before)) + 1, what, printable(before),
                        printable(text_.substr(token.offset))),
            std::move(fix)};
  }

  Error expected(std::string_view what, std::string fix = "") const {
    if (next().kind == Token::Kind::unclosed_text) return error_at(next(), "this quote is never closed");
    constexpr auto kHabits = std::to_array<std::pair<std::string_view, std::string_view>>(
        {{"&&", "and"}, {"||", "or"}, {"!", "not"}, {"=", "=="}, {"=>", ">="}, {"=<", "<="}, {"=~", "~"}});
    for (const auto& [habit, ours] : kHabits) {
      if (is_next(habit)) fix = fmt::format("write '{}'", ours);
    }
    return error_at(next(), fmt::format("expected {}", what), std::move(fix));
  }

  Result<Condition> parse_joined(Connective connective, int depth) {
    Condition joined{connective};
    do {
      auto part = connective == Connective::any ? parse_joined(Connective::all, depth) : parse_term(depth);
      if (!part) return part;
      joined.parts.push_back(std::move(*part));
    } while (take(connective == Connective::any ? "or" : "and"));
    return joined.parts.size() == 1 ? std::move(joined.parts.front()) : std::move(joined);
  }

  Result<Condition> parse_term(int depth) {
    if (depth > kDeepestNesting) return error_at(next(), fmt::format("nested more than {} deep", kDeepestNesting));
    if (take("not")) {
      auto part = parse_term(depth + 1);
      return part ? Condition{Connective::opposite, {std::move(*part)}} : part;
    }
    if (!take("(")) return parse_comparison();
    auto inner = parse_joined(Connective::any, depth + 1);
    return !inner || take(")") ? inner : expected("')'", is_next("for") ? "put 'for' last" : "");
  }

  Result<Condition> parse_comparison() {
    const auto index = parse_field();
    if (!index) return index.error();
    const Field& field = vocabulary_[*index];
    const auto* const found = std::find(kRelations.begin(), kRelations.end(), next().written);
    const auto relation = static_cast<Relation>(found - kRelations.begin());
    if (found == kRelations.end() || (field.is_text ? relation < Relation::equal : relation > Relation::unequal))
      return expected(field.is_text ? "==, !=, ~ or !~" : "<, <=, >, >=, == or !=");
    ++at_;
    auto other = parse_other_side(field, relation);
    if (!other) return other.error();
    return Condition{Comparison{*index, relation, std::move(*other)}};
  }

  Result<std::size_t> parse_field() {
    if (next().kind != Token::Kind::word || is_keyword_next()) return expected("a name");
    std::vector<std::string_view> names;
    for (const Field& field : vocabulary_) names.push_back(field.name);
    const std::size_t index = std::find(names.begin(), names.end(), next().written) - names.begin();
    if (index == names.size()) {
      return error_at(next(), fmt::format("unknown name '{}'", printable(next().written)),
                      suggestion_for(next().written, names));
    }
    if (std::find(fields_.begin(), fields_.end(), index) == fields_.end()) fields_.push_back(index);
    ++at_;
    return index;
  }

  using OtherSide = decltype(Comparison::other);

  Result<OtherSide> parse_other_side(const Field& field, Relation relation) {
    const Token& token = next();
    if (field.is_text) {
      if (token.kind != Token::Kind::text) return expected("text in quotes");
      const std::vector<std::string_view> choices{field.choices.begin(), field.choices.end()};
      if (relation < Relation::contains && !choices.empty() &&
          std::find(choices.begin(), choices.end(), token.text) == choices.end())
        return error_at(token, fmt::format("{} is never that", field.name), suggestion_for(token.text, choices));
      ++at_;
      return OtherSide{token.text};
    }
    if (token.kind != Token::Kind::word || is_keyword_next()) {
      const auto number = parse_number(field);
      if (number && !std::isfinite(*number)) return error_at(token, "the number is too large in this unit");
      return number ? Result<OtherSide>{*number} : number.error();
    }
    const auto other = parse_field();
    if (!other) return other.error();
    if (vocabulary_[*other].is_text || vocabulary_[*other].unit != field.unit)
      return error_at(token, fmt::format("{} is not in the unit of {}", token.written, field.name));
    return OtherSide{*other};
  }

  Result<double> parse_number(const Field& field) {
    const auto number = next().kind == Token::Kind::number ? parse_double(next().written) : std::nullopt;
    if (!number) return expected(field.unit == "s" ? "a length of time, such as 30s" : "a number");
    ++at_;
    if (!is_next("%") && (next().kind != Token::Kind::word || is_keyword_next())) return *number;
    const Token& unit = tokens_[at_++];
    if (const auto value = converted(*number, unit.written, field.unit)) return *value;
    return error_at(unit, fmt::format("'{}' is not a unit of {}", printable(unit.written), field.name),
                    field.unit.empty() ? "leave it out" : fmt::format("use {}, or no unit", field.unit));
  }

  std::string_view text_;
  std::span<const Field> vocabulary_;
  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  std::vector<std::size_t> fields_;
};

}  // namespace

Result<Rule> parse_rule(std::string_view text, std::span<const Field> vocabulary) {
  if (text.size() > kLongestRule) return Error{fmt::format("a rule may have {} bytes at most", kLongestRule)};
  return Parser{text, vocabulary}.parse();
}

}  // namespace warpglass::rules
