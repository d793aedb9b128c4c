#pragma once

#include "base/shared_library.hpp"
#include "tracer/cuda/cupti_abi.hpp"
#include "tracer/session.hpp"

namespace warpglass::tracer {

Result<cupti::Api> bind_cupti(const SharedLibrary& library);

enum class Arrival : std::uint8_t { within_init, late };

// Starts CUPTI's activity tracing, once in a process. On failure the program runs untraced, and its recorders are told.
void start_cuda_tracer(Session& session, Arrival arrival);
// Whether cuInit has run, and has loaded neither this tracer nor another tool's.
bool is_cuda_running_untraced();

}  // namespace warpglass::tracer
