#include "engine/watch/watch.hpp"

#include "base/proc.hpp"
#include "engine/debug/debugger.hpp"

namespace warpglass {

void Watch::SensorRows::add(const Sample& sample) {
  RecentRows::add(sample);
  day.add(catalog(), sample);
}

Watch::Watch(const WatchOptions& options, FlightRecorder::Tell tell, LiveOutlet* outlet)
    : kept_(options.flight.kept()),
      tap_(sensors_, outlet),
      debugger_(
          std::make_unique<debug::Debugger>(options.debug, debug::StackPolicy::on_demand,
                                            debug::ExcerptSaver{options.flight.folder.folder + "/break",
                                                                [this](TimeRange range) { return excerpts(range); }})),
      debug_tap_(std::make_unique<debug::Tap>(*debugger_, tap_)),
      host_(sensors_.catalog().hosts.add({host_name()})),
      finder_(options.alerts),
      flight_(
          options.flight, [this](TimeRange range) { return excerpts(range); }, std::move(tell)) {
  for (const rules::Rule& alert : options.alerts) alerts_.push_back(alert.text);
  if (options.overhead_pct) tracer_.emplace(*options.overhead_pct, kept_, *debugger_, outlet);
}

Watch::~Watch() = default;

Sink& Watch::sensors() { return *debug_tap_; }

void Watch::observe(ClockPair clocks, MachineSnapshot machine) {
  tap_.publish_all();
  sensors_.advance(clocks.time, kept_);
  tap_.publish();  // so that it sees that the problems were taken out
  auto view = std::make_shared<WatchView>(WatchView{.machine = std::move(machine), .alerts = alerts_});
  view->health = judge_.judge(view->machine);
  for (const Incident& incident : finder_.find(clocks, view->machine, view->health)) flight_.add(incident);
  for (const DeviceSnapshot& device : view->machine.devices) view->alarms.push_back(finder_.alarms_of(device.identity));
  if (tracer_) view->programs = tracer_->stats();
  view->flight = flight_.log();
  const std::lock_guard lock{view_mutex_};
  view_ = std::move(view);
}

Duration Watch::step(Time time) {
  constexpr Duration kWhileSaving = std::chrono::milliseconds{20};
  const Duration tracers_pause = tracer_ ? tracer_->step() : std::chrono::seconds{1};
  const Duration pause = std::min(tracers_pause, debugger_->step(time));
  flight_.step(time);
  tap_.publish();
  if (is_watched()) return std::min(pause, kLiveInterval);
  return flight_.is_saving() ? std::min(pause, kWhileSaving) : pause;
}

void Watch::finish(Time deadline) {
  flight_.finish(deadline);
  debugger_->finish();
}

std::shared_ptr<const WatchView> Watch::view() const {
  const std::lock_guard lock{view_mutex_};
  return view_;
}

Result<std::vector<Recording>> Watch::excerpts(TimeRange range) const {
  auto sensors = sensors_.excerpt(range);
  if (!sensors) return sensors.error();
  std::vector<Recording> all;
  all.push_back(std::move(*sensors));
  if (const Status added = tracer_ ? tracer_->add_excerpts(range, all) : Status{}; !added) return added.error();
  return all;
}

}  // namespace warpglass
