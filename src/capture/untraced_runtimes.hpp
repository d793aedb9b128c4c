#pragma once

#include <cstdint>
#include <optional>

#include "base/result.hpp"

namespace warpglass {

// Why a process that has loaded a GPU runtime sends us nothing, and the command that would work. Empty when it has
// none, or when nothing is known to stand in the way.
std::optional<Error> why_untraced(std::int64_t pid);

}  // namespace warpglass
