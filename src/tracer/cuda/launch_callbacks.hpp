#pragma once

#include "tracer/cuda/activity_decoder.hpp"
#include "tracer/session.hpp"

namespace warpglass::tracer {

// Brings CUDA's launches, copies and sets to the gate. CUPTI allows one subscriber, and a profiler that the program
// starts would silently get nothing while we are it, so we are it only for the length of a hold.
class LaunchCallbacks {
 public:
  LaunchCallbacks(Session& session, const cupti::Api& api, const TracedCalls& runtime, const TracedCalls& driver)
      : session_(session), api_(api), runtime_(runtime), driver_(driver) {}

  // Call it often: unsubscribing waits until the threads have left the gate.
  void switch_to(bool wanted, bool is_cupti_ours);

 private:
  static void on_call(void* self, cupti::Domain domain, std::uint32_t callback,
                      const cupti::CallbackData* data) noexcept;
  Status subscribe();

  Session& session_;
  const cupti::Api& api_;
  const TracedCalls& runtime_;
  const TracedCalls& driver_;
  cupti::Subscriber subscriber_ = nullptr;
  bool has_refused_ = false;
  std::atomic<unsigned> subscriptions_ = 0;
  std::atomic<int> threads_at_gate_ = 0;
};

}  // namespace warpglass::tracer
