#include "tracer/profile.hpp"

#include "tracer/cuda/cuda_tracer.hpp"
#include "tracer/opencl/opencl_tracer.hpp"

namespace warpglass::tracer {
namespace {

constexpr const char* kExhausted = "the tracer has run out of memory or threads";
constexpr std::string_view kRemedy = "; start the program with `warpglass env --`";

// Whether the driver was there before the tracer. What came with it has then most likely made its first NVTX call.
bool has_come_after_cuda = false;

void tell_what_was_missed(Session& session) {
  const auto notice = [&](std::string_view text) {
    session.producer().batch_for(wire::Outlet::profile).essential(wire::Notice{}, std::string(text).append(kRemedy));
  };
  if (is_cuda_running_untraced()) notice("CUDA started without loading the tracer, so its work is not in this profile");
  if (has_come_after_cuda) notice("a library that called NVTX before the first profile has no NVTX ranges here");
  if (loaded_library("libOpenCL") && !is_layer() && !OpenClTracer::has_started()) {
    notice("OpenCL's work, if any, is not in this profile: it started before the first one, or ignores layers");
  }
}

}  // namespace

const char* start_own_profile(const char* address) noexcept {
  static std::array<char, 256> failure;
  Session* const session = Session::for_profiles();
  if (!session) return kExhausted;
  Status status = Error{};
  session->guard([&] {
    if (is_cuda_running_untraced()) {
      has_come_after_cuda = true;
      start_cuda_tracer(*session, Arrival::late);
    }
    status = session->start_profile(address);
  });
  if (status) return nullptr;
  if (!session->is_live()) return kExhausted;
  failure[status.error().message.copy(failure.data(), failure.size() - 1)] = '\0';
  return failure.data();
}

void stop_own_profile() noexcept {
  Session* const session = Session::of_process();
  if (!session) return;
  session->guard([&] { tell_what_was_missed(*session); });
  session->stop_profile();
}

}  // namespace warpglass::tracer
