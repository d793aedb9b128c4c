#include "base/json_writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.hpp"
#include "base/units.hpp"

namespace warpglass {
namespace {

bool is_plain(char c) { return c >= ' ' && c < '\x7f' && c != '"' && c != '\\'; }

void append_escaped(std::string& out, std::string_view text) {
  for (const char c : repaired_utf8(text)) {
    if (c == '"' || c == '\\') {
      out += {'\\', c};
    } else if (const auto byte = static_cast<unsigned char>(c); byte < ' ' || byte == 0x7F) {
      out += fmt::format("\\u{:04x}", byte);
    } else {
      out += c;
    }
  }
}

}  // namespace

void JsonWriter::text_or_null(std::string_view name, std::string_view text) {
  text.empty() ? field(name, std::nullopt) : field(name, text);
}

void JsonWriter::value(std::string_view text) {
  literal("\"");
  if (std::all_of(text.begin(), text.end(), [](char c) { return is_plain(c); })) {
    out_ += text;
  } else {
    append_escaped(out_, text);
  }
  out_ += '"';
}

void JsonWriter::value(double number) { literal(std::isfinite(number) ? fmt::format("{}", number) : "null"); }

void JsonWriter::value(Duration duration) { literal(exact_microseconds(duration)); }

void JsonWriter::key(std::string_view name) {
  value(name);
  out_ += layout_ == Layout::indented ? ": " : ":";
  after_key_ = true;
}

void JsonWriter::literal(std::string_view text) {
  begin_value();
  out_ += text;
}

void JsonWriter::open(char bracket) {
  literal({&bracket, 1});
  ++depth_;
  first_ = true;
}

void JsonWriter::close(char bracket) {
  --depth_;
  if (!first_) new_line();
  out_ += bracket;
  first_ = false;
}

void JsonWriter::begin_value() {
  if (std::exchange(after_key_, false)) return;
  if (!std::exchange(first_, false)) out_ += ',';
  if (depth_ > 0) new_line();
}

void JsonWriter::new_line() {
  if (std::exchange(break_wanted_, false) || layout_ == Layout::indented) out_ += '\n';
  if (layout_ == Layout::indented) out_.append(2 * depth_, ' ');
}

}  // namespace warpglass
