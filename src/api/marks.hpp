#pragma once

#include "wire/marks_table.hpp"

namespace warpglass::api {

// Loads the tracer that the environment names. Having found none, it looks again only once warpglass_range_flag is set.
const wire::MarksTable* tracer() noexcept;

}  // namespace warpglass::api
