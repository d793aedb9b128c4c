#pragma once

// How a test program plays the GPU for the stand-in CUPTI.

#include <cstddef>

#include "base/time.hpp"
#include "stand_ins/machine.hpp"
#include "tracer/cuda/cupti_abi.hpp"

namespace warpglass::stand_in {

// As CUPTI 13.0 writes them.
constexpr std::size_t record_size(tracer::cupti::Kind kind) {
  using enum tracer::cupti::Kind;
  switch (kind) {
      // clang-format off
    case concurrent_kernel: return 216;
    case device:            return 184;
    case memory:            return 128;
    case memcpy:            return 96;
    case memset:            return 88;
    case driver_call:
    case runtime_call:      return 40;
    case context:           return 32;
    default:                return 56;
      // clang-format on
  }
}

// Buffers a record if its kind, or its call, is switched on. It must have its whole size.
STAND_IN_EXPORT void stand_in_record(const tracer::cupti::Kind* record);
// Until then the device is at work, and only a forced flush gives the buffer up.
STAND_IN_EXPORT void stand_in_work_until(Time time);
// Tells the subscriber of a call, if it asked for that call.
STAND_IN_EXPORT void stand_in_call_back(tracer::cupti::Domain domain, std::uint32_t id, tracer::cupti::CallSite site);
// What torch.profiler does.
STAND_IN_EXPORT int cuptiSubscribe(tracer::cupti::Subscriber* subscriber, tracer::cupti::Callback callback,
                                   void* argument);
STAND_IN_EXPORT int cuptiActivityRegisterCallbacks(tracer::cupti::RequestBuffer request,
                                                   tracer::cupti::CompleteBuffer complete);

}  // namespace warpglass::stand_in
