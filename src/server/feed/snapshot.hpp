#pragma once

#include "store/recording.hpp"

namespace warpglass::feed {

// What the dashboard needs to show a recording with no server, as base64 text. A long recording has its rows for a
// stretch around each finding's example, and buckets of the rest.
Result<std::string> feed_snapshot(const Recording& recording, const std::string& title);

}  // namespace warpglass::feed
