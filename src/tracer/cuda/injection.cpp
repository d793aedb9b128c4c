#include "tracer/cuda/cuda_tracer.hpp"

namespace warpglass::tracer {

// The driver calls this from cuInit, in the library that CUDA_INJECTION64_PATH names.
WARPGLASS_ENTRY_POINT int InitializeInjection() {
  if (Session* const session = Session::current())
    session->guard([&] { start_cuda_tracer(*session, Arrival::within_init); });
  return 1;
}

}  // namespace warpglass::tracer
