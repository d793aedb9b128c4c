#include "sensors/counters/counter_source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sensors/counters/counter_holder.hpp"
#include "sensors/counters/sampling_plan.hpp"
#include "sensors/counters/share_client.hpp"
#include "sensors/cuda_driver.hpp"
#include "sensors/nvml/gpm.hpp"

namespace warpglass {
namespace {

constexpr Duration kHintPollPeriod = std::chrono::milliseconds{100};
constexpr Duration kEarlyRetry = std::chrono::minutes{1};
constexpr Duration kLateRetry = std::chrono::hours{1};
constexpr int kMostRacesLost = 16;

std::string excuse(std::string_view method, const Error& error) {
  return fmt::format("{}: {}{}{}", method, error.message, error.fix.empty() ? "" : "; fix: ", error.fix);
}

bool may_pass(const Error& error) {
  return error.message.starts_with(kInMidRun) || error.message == cupti::explain("", cupti::kHardwareBusy).message;
}

// Each way of sampling succeeds when it was told to end or all should be tried anew, and fails when the next should
// take over.
class CounterSource {
 public:
  CounterSource(const Gpu& gpu, const CounterOptions& options, const CuptiHint& hint, Mailbox& mailbox,
                const StopSignal& stop)
      : gpu_(gpu), options_(options), hint_(hint), mailbox_(mailbox), stop_(stop) {}

  void run() {
    if (options_.rate_hz <= 0) {
      settle_for_utilization("the hardware counters were turned off by --counter-rate 0");
      return;
    }
    do {
      mailbox_.post(Method{.why = "the counters had not finished starting"});
      hint_that_failed_.reset();
      next_try_.reset();
      const Status followed = follow_counters(gpu_.uuid, wanted_rate(), options_.group, mailbox_, stop_);
      if (followed) continue;
      const Status sampled = sample_with_cupti(followed.error());
      if (sampled) continue;
      if (options_.is_standing) next_try_ = now() + (may_pass(sampled.error()) ? kEarlyRetry : kLateRetry);
      fall_back((followed.error().message.empty() ? "" : excuse("Shared counters", followed.error()) + ". ") +
                excuse("CUPTI PM sampling", sampled.error()));
    } while (!stop_.is_raised());
  }

 private:
  int wanted_rate() const { return options_.is_standing ? kAtRest : options_.rate_hz; }

  Status sample_with_cupti(const Error& why_not_shared) {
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
    CounterShare share{gpu_.uuid, options_.group};
    // Another process has taken the counters since we looked.
    if (!share.is_open() && why_not_shared.message.empty() && ++races_lost_ <= kMostRacesLost) return {};
    return hold_counters(*api, found - cuda->uuids.begin(), wanted_rate(), share, mailbox_, stop_);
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
    if (next_try_ && now() >= *next_try_) return false;
    return stop_.sleep_until(time) && (!hint_that_failed_ || *hint_that_failed_ == hint_.get());
  }

  const Gpu& gpu_;
  const CounterOptions& options_;
  const CuptiHint& hint_;
  Mailbox& mailbox_;
  const StopSignal& stop_;
  std::optional<std::string> hint_that_failed_;  // set while all that is lacking is a CUPTI
  std::optional<Time> next_try_;
  int races_lost_ = 0;
};

}  // namespace

void sample_counters(const Gpu& gpu, const CounterOptions& options, const CuptiHint& hint, Mailbox& mailbox,
                     const StopSignal& stop) {
  CounterSource{gpu, options, hint, mailbox, stop}.run();
}

}  // namespace warpglass
