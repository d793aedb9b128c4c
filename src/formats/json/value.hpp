#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.hpp"

namespace warpglass::formats {

// A parsed value. What a container holds follows it in memory, so values are only ever used by reference.
struct JsonValue {
  // A word is anything bare: a number, true, null, and also the nan and inf that profilers print.
  enum class Type : std::uint8_t { missing, word, string, array, object };

  class Iterator {
   public:
    explicit Iterator(const JsonValue* at) : at_(at) {}
    const JsonValue& operator*() const { return *at_; }
    void operator++() { at_ += at_->extent; }
    bool operator==(const Iterator&) const = default;

   private:
    const JsonValue* at_;
  };

  std::string_view key;      // in an object
  std::string_view text;     // of a word, or of a string with its escapes undone
  std::uint32_t extent = 1;  // itself and all that it holds
  Type type = Type::missing;

  explicit operator bool() const { return type != Type::missing; }
  // Neither missing nor null.
  bool is_given() const { return type != Type::missing && !(type == Type::word && text == "null"); }
  bool is_object() const { return type == Type::object; }
  bool holds_any() const { return extent > 1; }
  Iterator begin() const { return Iterator{this + 1}; }
  Iterator end() const { return Iterator{this + extent}; }
  // A missing value when there is no such member.
  const JsonValue& operator[](std::string_view name) const;

  // These read quoted numbers too.
  std::optional<std::int64_t> integer() const;
  std::optional<Duration> microseconds() const;
  // Decimal or hexadecimal, signed or not.
  std::optional<std::uint64_t> address() const;
};

inline constexpr JsonValue kMissingValue;

inline const JsonValue& JsonValue::operator[](std::string_view name) const {
  for (const JsonValue& member : *this) {
    if (member.key == name) return member;
  }
  return kMissingValue;
}

// Valid JSON without spaces.
void append_compact(std::string& out, const JsonValue& value);

}  // namespace warpglass::formats
