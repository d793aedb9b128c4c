// The least that tracing with CUPTI can cost: an injection that switches records on and throws them away. FLOOR_DETAIL
// is "nothing", "work" (kernels, copies and sets), "launches" (with the calls that launch, copy and wait) or "calls"
// (all).

#include "base/api_calls.hpp"
#include "base/cupti_search.hpp"
#include "base/files.hpp"
#include "tracer/cuda/activity_decoder.hpp"
#include "tracer/cuda/buffer_pool.hpp"
#include "tracer/cuda/cuda_tracer.hpp"

namespace warpglass::tracer {
namespace {

BufferPool* buffers = nullptr;

void enable_launches(const cupti::Api& api, cupti::Domain domain, cupti::Code (*enable)(std::uint32_t, std::uint8_t)) {
  const TracedCalls calls{api, domain};
  for (const std::uint32_t callback : calls.callbacks()) {
    const CallRole role = role_of_call(calls.name(callback));
    if (role != CallRole::allocate && role != CallRole::free && role != CallRole::load) enable(callback, 1);
  }
}

}  // namespace

WARPGLASS_ENTRY_POINT int InitializeInjection() {
  using enum cupti::Kind;
  const auto library = load_cupti(0);
  const auto api = library ? bind_cupti(*library) : library.error();
  if (!api || !api->enable_runtime_call) std::abort();  // an untraced run must not pass for a cheap one
  buffers = new BufferPool;
  api->register_callbacks(
      [](std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
        *buffer = buffers->take();
        *size = BufferPool::kBufferBytes;
        *most_records = 0;
      },
      [](void*, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t) { buffers->give_back(buffer); });

  const auto detail = environment_variable("FLOOR_DETAIL");
  if (detail == "nothing") return 1;
  for (const cupti::Kind kind : {concurrent_kernel, memcpy, memset}) api->enable(kind);
  if (detail == "launches") {
    enable_launches(*api, cupti::Domain::runtime, api->enable_runtime_call);
    enable_launches(*api, cupti::Domain::driver, api->enable_driver_call);
  } else if (detail == "calls") {
    for (const cupti::Kind kind : {runtime_call, driver_call}) api->enable(kind);
  }
  return 1;
}

}  // namespace warpglass::tracer
