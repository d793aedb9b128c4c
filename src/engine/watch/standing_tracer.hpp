#pragma once

#include <list>
#include <memory>

#include "engine/debug/debug_options.hpp"
#include "engine/live/live_outlet.hpp"
#include "engine/watch/program_stats.hpp"
#include "store/recording.hpp"

namespace warpglass {

// The recorder of every program that was started with `warpglass env`, while no other recorder wants it. It traces in
// windows that hold its cost to a share of each program's time.
class StandingTracer {
 public:
  // Rows are kept for so long.
  StandingTracer(double overhead_pct, Duration kept, debug::Debugger& debugger, LiveOutlet* outlet = nullptr);
  ~StandingTracer();

  // Gives how long the caller may wait before the next step.
  Duration step();
  const ProgramStats& stats() const { return stats_; }
  Status add_excerpts(TimeRange range, std::vector<Recording>& excerpts) const;

 private:
  class Generation;

  void tidy(Time time);

  double overhead_pct_;
  Duration kept_;
  debug::Debugger& debugger_;
  LiveOutlet* outlet_;
  ProgramStats stats_;
  // A catalog only grows, so now and then the tracers are moved to a new one. The last is the one in use.
  std::list<std::unique_ptr<Generation>> generations_;
  Time last_step_;
  Time next_tidy_;
  Time next_wake_;
  bool expects_callers_ = false;
};

}  // namespace warpglass
