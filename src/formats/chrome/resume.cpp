#include "formats/chrome/resume.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "formats/json/scanner.hpp"

namespace warpglass::formats {
namespace {

constexpr auto kEventKeys =
    std::to_array<std::string_view>({"ph", "name", "cat", "pid", "tid", "ts", "dur", "args", "id", "s", "bp"});
constexpr auto kDocumentKeys =
    std::to_array<std::string_view>({"traceEvents", "deviceProperties", "distributedInfo", "baseTimeNanoseconds",
                                     "host_name", "traceName", "displayTimeUnit", "schemaVersion", "INFO"});

// Takes the byte and the spaces after it.
bool take(std::string_view& text, char byte) {
  if (!text.starts_with(byte)) return false;
  text = after_spaces(text.substr(1));
  return true;
}

bool starts_with_key(std::string_view text, std::span<const std::string_view> keys) {
  const std::size_t close = text.starts_with('"') ? text.find('"', 1) : std::string_view::npos;
  return close != std::string_view::npos && after_spaces(text.substr(close + 1)).starts_with(':') &&
         std::find(keys.begin(), keys.end(), text.substr(1, close - 1)) != keys.end();
}

bool follows_event_list(std::string_view text) {
  if (take(text, ',')) return starts_with_key(text, kDocumentKeys);
  take(text, '}');
  return text.empty();
}

}  // namespace

std::optional<std::size_t> next_event_or_end(std::string_view ahead) {
  std::string_view rest = ahead;
  if (!take(rest, '}') && !take(rest, '\n')) return std::nullopt;
  take(rest, ',');
  const std::size_t skipped = ahead.size() - rest.size();
  if (take(rest, '{')) return starts_with_key(rest, kEventKeys) ? std::optional{skipped} : std::nullopt;
  return take(rest, ']') && follows_event_list(rest) ? std::optional{skipped} : std::nullopt;
}

std::optional<std::size_t> next_document_key(std::string_view ahead) {
  const bool is_last_brace = ahead.starts_with('}') && after_spaces(ahead.substr(1)).empty();
  return is_last_brace || starts_with_key(ahead, kDocumentKeys) ? std::optional<std::size_t>{0} : std::nullopt;
}

}  // namespace warpglass::formats
