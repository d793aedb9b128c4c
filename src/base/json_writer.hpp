#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.hpp"

namespace warpglass {

// Appends JSON to a string, which the caller may drain between values. The output is valid whatever the text holds.
class JsonWriter {
 public:
  enum class Layout : std::uint8_t { compact, indented };

  explicit JsonWriter(std::string& out, Layout layout = Layout::compact) : out_(out), layout_(layout) {}

  template <class Body>
  void object(Body&& body) {
    open('{');
    body();
    close('}');
  }
  template <class Body>
  void object(std::string_view name, Body&& body) {
    key(name);
    object(body);
  }
  template <class Body>
  void array(std::string_view name, Body&& body) {
    key(name);
    open('[');
    body();
    close(']');
  }
  // An array with one object for each item.
  template <class Items, class Fields>
  void objects(std::string_view name, const Items& items, Fields&& fields) {
    array(name, [&] {
      for (const auto& item : items) object([&] { fields(item); });
    });
  }
  template <class T>
  void field(std::string_view name, const T& content) {
    key(name);
    value(content);
  }
  // Empty text is null.
  void text_or_null(std::string_view name, std::string_view text);
  // A value that is JSON already.
  void raw_field(std::string_view name, std::string_view json) {
    key(name);
    literal(json);
  }
  // Starts the next value on a line of its own, in the compact layout too.
  void break_line() { break_wanted_ = true; }

  void value(std::string_view text);
  void value(const char* text) { value(std::string_view{text}); }
  void value(double number);      // null unless finite
  void value(Duration duration);  // exact microseconds
  void value(Time time) { value(time.time_since_epoch()); }
  void value(std::nullopt_t) { literal("null"); }
  void value(bool truth) { literal(truth ? "true" : "false"); }
  void value(std::integral auto number) { literal(std::to_string(number)); }
  template <class T>
  void value(const std::optional<T>& content) {
    content ? value(*content) : value(std::nullopt);
  }

 private:
  void key(std::string_view name);
  void literal(std::string_view text);
  void open(char bracket);
  void close(char bracket);
  void begin_value();
  void new_line();

  std::string& out_;
  Layout layout_;
  std::size_t depth_ = 0;
  bool first_ = true;
  bool after_key_ = false;
  bool break_wanted_ = false;
};

// One object, of the members that `write` gives the writer.
template <class Write>
std::string json_object(const Write& write, JsonWriter::Layout layout = JsonWriter::Layout::compact) {
  std::string text;
  JsonWriter json{text, layout};
  json.object([&] { write(json); });
  return text;
}

// One whose first member is "type", as in each of our WebSocket protocols.
template <class Write>
std::string json_of_type(std::string_view type, const Write& write) {
  return json_object([&](JsonWriter& json) {
    json.field("type", type);
    write(json);
  });
}

}  // namespace warpglass
