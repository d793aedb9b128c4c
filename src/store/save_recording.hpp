#pragma once

#include <string>

#include "base/function_ref.hpp"
#include "base/result.hpp"
#include "model/sink.hpp"

namespace warpglass {

// Writes all the rows that `fill` gives as a .warp, which replaces what is at the path once it is whole.
Status save_recording(const std::string& path, FunctionRef<Status(Sink&)> fill);

}  // namespace warpglass
