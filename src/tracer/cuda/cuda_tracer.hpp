#pragma once

#include "base/shared_library.hpp"
#include "tracer/cuda/cupti_abi.hpp"
#include "tracer/session.hpp"

namespace warpglass::tracer {

Result<cupti::Api> bind_cupti(const SharedLibrary& library);

// Starts CUPTI's activity tracing, from within cuInit. On failure the program runs untraced.
Status start_cuda_tracer(Session& session);

}  // namespace warpglass::tracer
