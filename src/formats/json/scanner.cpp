#include "formats/json/scanner.hpp"

namespace warpglass::formats {
namespace {

using Outcome = JsonParser::Outcome;

// Room for the spaces between two events, and a key.
constexpr std::size_t kSeekAheadBytes = 256;

}  // namespace

std::string_view after_spaces(std::string_view text) {
  while (!text.empty() && is_json_space(text.front())) text.remove_prefix(1);
  return text;
}

int JsonScanner::peek() {
  if (!limit_) return kEnd;
  do {
    const std::string_view rest = after_spaces(input_.window());
    input_.consume(input_.window().size() - rest.size());
    if (!rest.empty()) return static_cast<unsigned char>(rest.front());
  } while (input_.extend());
  return kEnd;
}

bool JsonScanner::take(char byte) {
  if (peek() != byte) return false;
  input_.consume(1);
  return true;
}

const JsonValue* JsonScanner::parse() {
  if (peek() == kEnd) return nullptr;
  Outcome outcome = parser_.parse(input_.window(), depth_);
  while (outcome == Outcome::incomplete && input_.window().size() < kMostEventBytes) {
    if (!input_.extend()) return nullptr;
    outcome = parser_.parse(input_.window(), depth_);
  }
  if (outcome == Outcome::parsed && parser_.bytes_parsed() <= kMostEventBytes) {
    input_.consume(parser_.bytes_parsed());
    return &parser_.value();
  }
  if (outcome != Outcome::damaged) refuse(outcome);
  return nullptr;
}

void JsonScanner::refuse(Outcome outcome) {
  constexpr const char* kFix = "no profiler writes that, so check what made or changed the file";
  if (outcome == Outcome::too_deep) {
    limit_ = Error{"its JSON nests deeper than the limit of 128 levels", kFix};
  } else if (outcome == Outcome::string_too_long) {
    limit_ = Error{"a string is longer than the limit of 4 MiB", kFix};
  } else {
    limit_ = Error{"an event is larger than the limit of 16 MiB", kFix};
  }
}

bool JsonScanner::skip() {
  if (peek() == '{') return for_each_member([&](std::string_view) { return skip(); });
  if (peek() == '[') return for_each_element([&] { return skip(); });
  return parse() != nullptr;
}

bool JsonScanner::walk(char opener, char closer, FunctionRef<bool()> visit) {
  if (depth_ >= kMostNesting) refuse(Outcome::too_deep);
  if (!take(opener)) return false;
  ++depth_;
  bool sound = true;
  while (sound && !take(closer)) sound = visit() && (take(',') || peek() == closer);
  --depth_;
  return sound;
}

std::optional<std::string> JsonScanner::take_key() {
  const JsonValue* key = peek() == '"' ? parse() : nullptr;
  if (key == nullptr) return std::nullopt;
  std::string text{key->text};
  return take(':') ? std::optional{std::move(text)} : std::nullopt;
}

bool JsonScanner::for_each_member(FunctionRef<bool(std::string_view)> visit) {
  return walk('{', '}', [&] {
    const auto key = take_key();
    return key && visit(*key);
  });
}

bool JsonScanner::for_each_element(FunctionRef<bool()> visit) { return walk('[', ']', visit); }

bool JsonScanner::seek(FunctionRef<std::optional<std::size_t>(std::string_view)> resumes_after) {
  while (limit_ && (input_.ensure(kSeekAheadBytes) || !input_.window().empty())) {
    const auto skipped = resumes_after(input_.window().substr(0, kSeekAheadBytes));
    input_.consume(skipped.value_or(1));
    if (skipped) return true;
  }
  return false;
}

}  // namespace warpglass::formats
