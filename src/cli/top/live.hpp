#pragma once

#include "base/function_ref.hpp"
#include "cli/top/model.hpp"
#include "sensors/monitor.hpp"

namespace warpglass::top {

// This machine's devices, as a monitor sees them.
class LiveFeed final : public Feed {
 public:
  LiveFeed(Duration interval, bool uses_counters);

  const Model& model() const override { return model_; }
  Duration advance(Time time) override;
  void act(Action action) override;

  // Waits until each device has its rates, or its driver has been given up on.
  void settle();
  // Gives a moment for each interval until told to stop. Intervals that were slept through are left out.
  void follow(FunctionRef<bool(const Moment&)> visit);

 private:
  Monitor monitor_;
  HealthJudge judge_;
  Time start_ = now();
  Model model_;
};

}  // namespace warpglass::top
