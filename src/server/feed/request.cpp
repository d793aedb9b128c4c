#include "server/feed/request.hpp"

#include <fmt/core.h>

#include "base/decimal.hpp"

namespace warpglass::feed {
namespace {

using JsonType = formats::JsonValue::Type;

// About three years. With the origin and a bucket added to it, a time cannot overflow.
constexpr std::int64_t kFarthest = 100'000'000'000'000'000;
constexpr std::int64_t kMostPixels = 8192;

// Fractions are rounded, as a page works out its times in floating point.
std::optional<std::int64_t> number_in(const formats::JsonValue& value, std::int64_t least, std::int64_t most) {
  const auto number = value.type == JsonType::word ? parse_integer(value.text) : std::nullopt;
  return number && *number >= least && *number <= most ? number : std::nullopt;
}

}  // namespace

void RequestReader::refuse(std::string_view key, std::string_view expected) {
  if (!fault_) fault_ = {fmt::format("'{}' must be {}", key, expected)};
}

bool RequestReader::has(std::string_view key) const { return message_[key].is_given(); }

std::int64_t RequestReader::integer(std::string_view key, std::int64_t least, std::int64_t most) {
  const auto number = number_in(message_[key], least, most);
  if (!number) refuse(key, fmt::format("a number from {} to {}", least, most));
  return number.value_or(least);
}

std::string RequestReader::text(std::string_view key) {
  if (message_[key].type != JsonType::string) refuse(key, "text");
  return std::string(message_[key].text);
}

bool RequestReader::flag(std::string_view key) {
  const formats::JsonValue& value = message_[key];
  if (has(key) && (value.type != JsonType::word || (value.text != "true" && value.text != "false")))
    refuse(key, "true or false");
  return value.text == "true";
}

std::string RequestReader::json(std::string_view key) {
  std::string compact;
  has(key) ? formats::append_compact(compact, message_[key]) : refuse(key, "given");
  return compact;
}

Time RequestReader::time(std::string_view key) { return origin_ + Duration{integer(key, -kFarthest, kFarthest)}; }
Duration RequestReader::duration(std::string_view key) { return Duration{integer(key, 0, kFarthest)}; }

TimeRange RequestReader::range() {
  const TimeRange range{time("from"), time("to")};
  if (range.end <= range.start) refuse("to", "later than 'from'");
  return range;
}

Window RequestReader::window() { return {range(), integer("pixels", 1, kMostPixels)}; }

template <class Id>
std::optional<std::vector<Id>> RequestReader::ids(std::string_view key) {
  if (!has(key)) return std::nullopt;
  if (message_[key].type != JsonType::array) refuse(key, "a list of ids");
  std::vector<Id> list;
  for (const formats::JsonValue& item : message_[key]) {
    const auto number = number_in(item, 0, UINT32_MAX);
    number ? list.push_back(static_cast<Id>(*number)) : refuse(key, "a list of ids");
  }
  std::sort(list.begin(), list.end());
  return list;
}

Selection RequestReader::selection() { return {.tracks = ids<TrackId>("tracks"), .series = ids<SeriesId>("series")}; }

Selection::Channels RequestReader::channels() {
  constexpr std::string_view kExpected = "a list of telemetry, kernels, profiler, training and debug";
  if (message_["channels"].type != JsonType::array) refuse("channels", kExpected);
  Selection::Channels channels;
  for (const formats::JsonValue& item : message_["channels"]) {
    const auto channel = enum_named<Channel>(item.text);
    channel ? static_cast<void>(channels.set(static_cast<std::size_t>(*channel))) : refuse("channels", kExpected);
  }
  return channels;
}

}  // namespace warpglass::feed
