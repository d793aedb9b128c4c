#pragma once

#include <optional>
#include <string>

#include "base/function_ref.hpp"
#include "base/result.hpp"
#include "base/time.hpp"
#include "formats/json/value.hpp"

namespace warpglass::market {

struct RecordedMessage {
  const formats::JsonValue& json;
  std::optional<WallTime> received;
};

struct FeedFileFaults {
  std::int64_t unreadable_lines = 0;
  std::int64_t first_unreadable_line = 0;
  std::string damage;
};

// Reads a recorded feed, plain or packed with gzip or zstd, until `visit` returns false. A line is a message, or a time
// of arrival, a colon and a message, or a record of cryptofeed's that holds one.
Result<FeedFileFaults> read_feed_file(const std::string& path, FunctionRef<bool(const RecordedMessage&)> visit);

}  // namespace warpglass::market
