#pragma once

#include "formats/json/value.hpp"
#include "server/feed/history/zoom.hpp"

namespace warpglass::feed {

// Reads the keys of a viewer's message. One that is missing or out of range gives some harmless value, and is kept as
// the fault.
class RequestReader {
 public:
  RequestReader(const formats::JsonValue& message, Time origin) : message_(message), origin_(origin) {}

  const std::optional<Error>& fault() const { return fault_; }
  bool has(std::string_view key) const;

  std::int64_t integer(std::string_view key, std::int64_t least, std::int64_t most);
  std::string text(std::string_view key);
  bool flag(std::string_view key);
  std::string json(std::string_view key);
  Time time(std::string_view key);
  Duration duration(std::string_view key);
  TimeRange range();
  Window window();
  // `tracks` and `series`.
  Selection selection();
  Selection::Channels channels();

  template <class Id>
  Id id(std::string_view key) {
    return static_cast<Id>(integer(key, 0, UINT32_MAX));
  }

 private:
  void refuse(std::string_view key, std::string_view expected);
  template <class Id>
  std::optional<std::vector<Id>> ids(std::string_view key);

  const formats::JsonValue& message_;
  Time origin_;
  std::optional<Error> fault_;
};

}  // namespace warpglass::feed
