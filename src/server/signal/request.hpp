#pragma once

#include "base/result.hpp"
#include "formats/json/parser.hpp"
#include "server/signal/frame.hpp"

namespace warpglass::service {

using formats::JsonValue;

// An array of numbers, or of rows of numbers, that has not been read yet.
struct DecimalText {
  std::vector<std::string_view> rows;  // what stands between the innermost brackets
  bool is_nested = false;
};

// A JSON frame, and the binary frames after it. Arrays under keys that end in _real or _imag are left as text, since a
// value for each of their numbers would take ten times the time and memory of a float.
class Request {
 public:
  // The message must outlive the request.
  explicit Request(const Message& message) : message_(message) {}
  Request(const Request&) = delete;

  Status parse();

  const JsonValue& json() const { return *json_; }
  const Message& frames() const { return message_; }
  // Null unless the value is such an array.
  const DecimalText* decimal_text(const JsonValue& value) const;

 private:
  Result<std::string> outline_of(std::string_view text);

  const Message& message_;
  formats::JsonParser parser_;
  const JsonValue* json_ = &formats::kMissingValue;
  std::vector<DecimalText> arrays_;
};

}  // namespace warpglass::service
