#include "tracer/cuda/launch_callbacks.hpp"

#include "base/api_calls.hpp"
#include "tracer/cuda/callback_watch.hpp"

namespace warpglass::tracer {

void LaunchCallbacks::on_call(void* self, cupti::Domain domain, std::uint32_t callback,
                              const cupti::CallbackData* data) noexcept {
  LaunchCallbacks& that = *static_cast<LaunchCallbacks*>(self);
  // The runtime launches through the driver, and that is one step. A subscription may end before the call's exit.
  thread_local unsigned in_runtime_call_of = 0;
  const bool is_runtime = domain == cupti::Domain::runtime;
  const bool is_entry = data->site == cupti::CallSite::enter;
  if (is_runtime) in_runtime_call_of = is_entry ? that.subscriptions_.load() : 0;
  if (!is_entry || (!is_runtime && in_runtime_call_of == that.subscriptions_)) return;
  ++that.threads_at_gate_;
  that.session_.pass_gate((is_runtime ? that.runtime_ : that.driver_).name(callback));
  --that.threads_at_gate_;
}

Status LaunchCallbacks::subscribe() {
  if (!api_.subscribe || !api_.unsubscribe || !api_.enable_callback) return Error{"this CUPTI has no callbacks"};
  ++subscriptions_;
  if (const cupti::Code code = api_.subscribe(&subscriber_, on_call, this); code != cupti::Code::success) {
    subscriber_ = nullptr;
    return Error{code == cupti::Code::multiple_subscribers ? other_profiler() + " has CUPTI's callbacks"
                                                           : "CUPTI refused its callbacks"};
  }
  for (const cupti::Domain domain : {cupti::Domain::runtime, cupti::Domain::driver}) {
    const TracedCalls& calls = domain == cupti::Domain::runtime ? runtime_ : driver_;
    for (const std::uint32_t callback : calls.callbacks()) {
      if (queues_work(role_of_call(calls.name(callback)))) api_.enable_callback(1, subscriber_, domain, callback);
    }
  }
  return {};
}

void LaunchCallbacks::switch_to(bool wanted, bool is_cupti_ours) {
  if (!wanted) {
    has_refused_ = false;
    if (subscriber_ && threads_at_gate_ == 0) api_.unsubscribe(std::exchange(subscriber_, nullptr));
    return;
  }
  if (subscriber_ || has_refused_) return;
  const Status status = is_cupti_ours ? subscribe() : Error{"another profiler has taken CUPTI over"};
  has_refused_ = !status;
  if (!status) session_.producer().batch().essential(wire::HoldRefused{}, status.error().message);
}

}  // namespace warpglass::tracer
