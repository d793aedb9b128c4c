#include "rules/rule.hpp"

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace warpglass::rules {
namespace {

template <class T>
bool relates(const T& left, Relation relation, const T& right) {
  if constexpr (std::is_same_v<T, std::string_view>) {
    if (relation == Relation::contains) return contains(left, right);
    if (relation == Relation::lacks) return !contains(left, right);
  }
  switch (relation) {
    // clang-format off
    case Relation::less:     return left < right;
    case Relation::at_most:  return left <= right;
    case Relation::greater:  return left > right;
    case Relation::at_least: return left >= right;
    case Relation::equal:    return left == right;
    default:                 return left != right;
      // clang-format on
  }
}

Value other_side(const Comparison& comparison, Facts facts) {
  if (const auto* field = std::get_if<std::size_t>(&comparison.other)) return facts(*field);
  if (const auto* number = std::get_if<double>(&comparison.other)) return *number;
  return std::string_view{std::get<std::string>(comparison.other)};
}

Truth truth_of(const Comparison& comparison, Facts facts) {
  const Value left = facts(comparison.field);
  const Value right = other_side(comparison, facts);
  if (left.index() != right.index() || std::holds_alternative<std::monostate>(left)) return Truth::unknown;
  const auto* number = std::get_if<double>(&left);
  if (number && (std::isnan(*number) || std::isnan(std::get<double>(right)))) return Truth::unknown;
  const bool holds =
      number ? relates(*number, comparison.relation, std::get<double>(right))
             : relates(std::get<std::string_view>(left), comparison.relation, std::get<std::string_view>(right));
  return holds ? Truth::yes : Truth::no;
}

// With unknown between no and yes, `and` is the least of its parts and `or` the greatest.
Truth truth_of(const Condition& condition, Facts facts) {
  if (const auto* comparison = std::get_if<Comparison>(&condition.test)) return truth_of(*comparison, facts);
  const Connective connective = std::get<Connective>(condition.test);
  Truth truth = connective == Connective::all ? Truth::yes : Truth::no;
  for (const Condition& part : condition.parts) {
    const Truth more = truth_of(part, facts);
    truth = connective == Connective::all ? std::min(truth, more) : std::max(truth, more);
  }
  if (connective != Connective::opposite || truth == Truth::unknown) return truth;
  return truth == Truth::yes ? Truth::no : Truth::yes;
}

}  // namespace

Truth Rule::truth(Facts facts) const { return truth_of(condition, facts); }

bool Trigger::fires(Time time, Truth truth) {
  if (truth == Truth::no) has_fired_ = false;
  since_ = truth == Truth::yes ? std::optional{since_.value_or(time)} : std::nullopt;
  is_firing_ = since_ && time - *since_ >= hold_;
  return is_firing_ && !std::exchange(has_fired_, true);
}

}  // namespace warpglass::rules
