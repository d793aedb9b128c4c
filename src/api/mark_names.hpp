#pragma once

#include "warpglass/warpglass.h"

namespace warpglass::api {

// Takes no lock. Empty for a name that warpglass_name_of did not give.
const char* text_of_name(warpglass_name name) noexcept;

}  // namespace warpglass::api
