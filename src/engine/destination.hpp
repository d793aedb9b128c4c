#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"

namespace warpglass {

inline constexpr std::string_view kRecordingExtension = ".warp";

// "train" for `python -u train.py`, "vllm" for `python -m vllm.entrypoints.api_server`, "app" for `./app`.
std::string program_stem(const std::vector<std::string>& command);

// Where a recording goes: the path asked for, with %j, %h, %r and %p filled in, or else a free name after the stem in
// the first folder that can be written. Each of several ranks gets a name of its own. Empty when nothing was asked for
// and no folder will do.
Result<std::string> choose_destination(const std::optional<std::string>& asked, const std::string& stem);

}  // namespace warpglass
