#include "tracer/cuda/cuda_tracer.hpp"

namespace warpglass::tracer {

// The driver calls this from cuInit, in the library that CUDA_INJECTION64_PATH names.
WARPGLASS_ENTRY_POINT int InitializeInjection() {
  static std::atomic<bool> has_run = false;
  Session* const session = has_run.exchange(true) ? nullptr : Session::current();
  if (!session) return 1;
  session->guard([&] {
    if (const Status status = start_cuda_tracer(*session); !status) session->report_trouble(status.error());
  });
  return 1;
}

}  // namespace warpglass::tracer
