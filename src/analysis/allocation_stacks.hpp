#pragma once

#include "analysis/places.hpp"
#include "base/function_ref.hpp"
#include "model/reader.hpp"

namespace warpglass {

// Visits allocations in order. One that has no stack gets the one last sampled from a thread of its
// process that was running the user's code.
Status for_each_allocation(const Reader& reader, TimeRange range, Places& places,
                           FunctionRef<void(const Allocation&)> visit);

}  // namespace warpglass
