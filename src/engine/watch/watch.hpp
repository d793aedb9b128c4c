#pragma once

#include "engine/debug/debug_options.hpp"
#include "engine/live/live_tap.hpp"
#include "engine/watch/day_history.hpp"
#include "engine/watch/flight_recorder.hpp"
#include "engine/watch/recent_rows.hpp"
#include "engine/watch/standing_tracer.hpp"

namespace warpglass {

struct WatchOptions {
  std::vector<rules::Rule> alerts;
  FlightOptions flight;
  std::optional<double> overhead_pct = 1;  // of tracing; empty for none
  debug::DebugOptions debug;
};

// All that is known at one moment. It is never changed once made.
struct WatchView {
  MachineSnapshot machine;
  std::vector<DeviceHealth> health;  // for each device
  std::vector<DeviceAlarms> alarms;  // likewise
  std::vector<std::string> alerts;
  ProgramStats programs;
  FlightLog flight;
};

// What an always-on process keeps of a machine: health, the recent past, a day of roll-ups, and incidents. It is given
// the readings and the time, from one thread. Any thread may call `view` and read `day`.
class Watch {
 public:
  // The outlet, if there is one, is given every row too.
  Watch(const WatchOptions& options, FlightRecorder::Tell tell, LiveOutlet* outlet = nullptr);
  ~Watch();

  // Where the devices' samples go.
  Sink& sensors();
  bool is_watched() const { return tap_.is_watched(); }
  HostId host() const { return host_; }
  // About once a second.
  void observe(ClockPair clocks, MachineSnapshot machine);
  // Takes in what tracers have sent, and moves incidents along. Gives how long the caller may wait before the next
  // step.
  Duration step(Time time);
  void finish(Time deadline);

  std::shared_ptr<const WatchView> view() const;
  const DayHistory& day() const { return sensors_.day; }

 private:
  struct SensorRows final : RecentRows {
    using RecentRows::add;
    void add(const Sample& sample) override;

    DayHistory day;
  };

  Result<std::vector<Recording>> excerpts(TimeRange range) const;

  Duration kept_;
  std::vector<std::string> alerts_;
  SensorRows sensors_;
  LiveTap tap_;
  std::unique_ptr<debug::Debugger> debugger_;
  std::unique_ptr<debug::Tap> debug_tap_;
  HostId host_;
  HealthJudge judge_;
  IncidentFinder finder_;
  std::optional<StandingTracer> tracer_;
  FlightRecorder flight_;

  mutable std::mutex view_mutex_;
  std::shared_ptr<const WatchView> view_ = std::make_shared<WatchView>();
};

}  // namespace warpglass
