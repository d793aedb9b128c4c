#pragma once

#include "tracer/session.hpp"

namespace warpglass::tracer {

// Starts CUPTI's activity tracing, from within cuInit. On failure the program runs untraced.
Status start_cuda_tracer(Session& session);

}  // namespace warpglass::tracer
