#include "sensors/counters/counter_source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sensors/counters/pm_session.hpp"
#include "sensors/cuda_driver.hpp"
#include "sensors/nvml/gpm.hpp"

namespace warpglass {
namespace {

constexpr Duration kHintPollPeriod = std::chrono::milliseconds{100};

std::string excuse(std::string_view method, const Error& error) {
  return fmt::format("{}: {}{}{}", method, error.message, error.fix.empty() ? "" : "; fix: ", error.fix);
}

// Each way of sampling succeeds when it was told to end, and fails when the next should take over.
class CounterSource {
 public:
  CounterSource(const Gpu& gpu, int rate_hz, const CuptiHint& hint, Mailbox& mailbox, const StopSignal& stop)
      : gpu_(gpu), rate_hz_(rate_hz), hint_(hint), mailbox_(mailbox), stop_(stop) {}

  void run() {
    if (rate_hz_ <= 0) {
      settle_for_utilization("the hardware counters were turned off by --counter-rate 0");
      return;
    }
    do {
      mailbox_.post(Method{.why = "the counters had not finished starting"});
      const Status sampled = sample_with_cupti();
      if (sampled) return;
      fall_back(excuse("CUPTI PM sampling", sampled.error()));
    } while (!stop_.is_raised());
  }

 private:
  Status sample_with_cupti() {
    hint_that_failed_.reset();
    if (gpu_.is_mig()) return Error{"it cannot sample a MIG instance", "use a whole GPU"};
    const auto cuda = start_cuda_driver();
    if (!cuda) return cuda.error();
    const auto is_ours = [&](const std::string& uuid) { return gpu_.has_uuid(uuid); };
    const auto found = std::find_if(cuda->uuids.begin(), cuda->uuids.end(), is_ours);
    if (found == cuda->uuids.end()) {
      return Error{"CUDA hides this GPU from warpglass", "add it to the CUDA_VISIBLE_DEVICES that warpglass is given"};
    }
    if (stop_.is_raised()) return {};

    const std::string hint = hint_.get();
    const auto api = cupti::load(cuda->version, hint);
    if (!api) {
      hint_that_failed_ = hint;
      return api.error();
    }
    auto session = PmSession::start(*api, found - cuda->uuids.begin(), rate_hz_);
    if (!session) return session.error();
    const Status polled = poll(*session);
    if (!polled) return polled.error().while_doing("in mid-run");
    return {};
  }

  Status poll(PmSession& session) {
    const SamplingPlan& plan = session.plan();
    const char* about = plan.trigger == cupti::Trigger::clock_cycles ? "about " : "";
    mailbox_.post(Method{.name = fmt::format("CUPTI PM sampling at {}{} Hz", about, rate_hz_),
                         .longest_pause = plan.sample_period / 2});
    for (const Sensor sensor : session.metrics().missing()) {
      mailbox_.post(Absence{sensor, "this GPU cannot count it, or not together with the others"});
    }
    for (Time due = now() + plan.poll_period; stop_.sleep_until(due); due = std::max(due + plan.poll_period, now())) {
      if (Status collected = session.collect(mailbox_); !collected) return collected;
    }
    // The run is over, so no other method could take over: a failure only ends the coverage a poll early.
    static_cast<void>(session.collect(mailbox_));
    return {};
  }

  // Returns when stopped, or when CUPTI is worth another try.
  void fall_back(const std::string& why) {
    const Status sampled = sample_with_gpm(why);
    if (sampled) return;
    settle_for_utilization(why + ". " + excuse("NVML GPM", sampled.error()));
    while (keep_waiting_until(now() + kHintPollPeriod)) continue;
  }

  Status sample_with_gpm(const std::string& why) {
    auto session = GpmSession::start(gpu_);
    if (!session) return session.error();
    mailbox_.post(Method{"NVML GPM at 10 Hz", why});
    while (keep_waiting_until(session->next_due())) {
      if (Status read = session->read(mailbox_); !read) return read;
    }
    return {};
  }

  void settle_for_utilization(const std::string& why) {
    nvml::Utilization utilization;
    if (const int code = gpu_.api->utilization(gpu_.handle, &utilization)) {
      mailbox_.post(Method{.why = why + ". " + excuse("NVML utilisation", {nvml::explain(code)})});
    } else {
      mailbox_.post(Method{"NVML utilisation at 5 Hz", why});
    }
  }

  bool keep_waiting_until(Time time) const {
    return stop_.sleep_until(time) && (!hint_that_failed_ || *hint_that_failed_ == hint_.get());
  }

  const Gpu& gpu_;
  int rate_hz_;
  const CuptiHint& hint_;
  Mailbox& mailbox_;
  const StopSignal& stop_;
  std::optional<std::string> hint_that_failed_;  // set while all that is lacking is a CUPTI
};

}  // namespace

void sample_counters(const Gpu& gpu, int rate_hz, const CuptiHint& hint, Mailbox& mailbox, const StopSignal& stop) {
  CounterSource{gpu, rate_hz, hint, mailbox, stop}.run();
}

}  // namespace warpglass
