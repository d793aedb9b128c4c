#pragma once

#include "engine/profile/talk.hpp"

namespace warpglass::profile {

// The whole life of a `warpglass` that was started with kRecorderWord. Gives the exit status.
int record_for_program();

}  // namespace warpglass::profile
