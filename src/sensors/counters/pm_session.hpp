#pragma once

#include "sensors/counters/metric_set.hpp"
#include "sensors/counters/sample_screen.hpp"
#include "sensors/counters/sampling_plan.hpp"

namespace warpglass {

// CUPTI's PM sampling of one GPU, which allows one sampler at a time. It holds the counters while it lives.
class PmSession {
 public:
  // `device` is CUDA's ordinal, and the rate may be `kAtRest`. The API must outlive the session.
  static Result<PmSession> start(const cupti::Api& api, std::size_t device, int rate_hz);

  const SamplingPlan& plan() const { return plan_; }
  const MetricSet& metrics() const { return metrics_; }
  // Posts the samples taken since the last call.
  Status collect(Mailbox& mailbox);

 private:
  // Undoes enabling or starting.
  struct Undo {
    const cupti::Call<cupti::Control>* call;
    void operator()(cupti::Session session) const { static_cast<void>((*call)({.session = session})); }
  };
  using Claim = std::unique_ptr<cupti::OpaqueSession, Undo>;

  PmSession(const cupti::Api& api, MetricSet metrics, SamplingPlan plan);
  Status enable(std::size_t device);
  Status configure();
  Status begin_sampling();
  Status clear_image();
  Status post_image(Mailbox& mailbox);

  const cupti::Api* api_;
  MetricSet metrics_;
  SamplingPlan plan_;
  SampleScreen screen_{read_clocks()};
  std::vector<std::uint8_t> image_;
  Claim enabled_;
  Claim started_;
};

}  // namespace warpglass
