#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"

namespace warpglass {

// srun, docker and their like start the real program where our tracer cannot follow. For such a command, this says so
// and gives the command with warpglass inside. `installation` is the folder that holds our bin/.
std::optional<Error> wrapper_warning(const std::vector<std::string>& command, const std::string& installation);

}  // namespace warpglass
