#pragma once

#include "engine/debug/debug_options.hpp"
#include "engine/debug/excerpt_saver.hpp"
#include "engine/debug/hold_view.hpp"
#include "engine/debug/probe_launcher.hpp"
#include "engine/debug/tap.hpp"

namespace warpglass::debug {

// When a program's stacks are sampled. A recorder of the whole machine samples them only while they are asked for.
enum class StackPolicy : std::uint8_t { always, on_demand };

// Tries breakpoints on the rows that pass its taps, takes their actions, and does what the page asks. For the
// recorder's thread, which calls `step`.
class Debugger {
 public:
  Debugger(DebugOptions options, StackPolicy stacks, ExcerptSaver saver);
  Debugger(const Debugger&) = delete;
  Debugger& operator=(const Debugger&) = delete;
  ~Debugger();

  // Gives how long the caller may wait before the next step.
  Duration step(Time time);
  // Lets every program go, and takes no more requests. Rows may still come.
  void let_go();
  // Once the last rows can be read.
  void finish();
  bool is_holding() const { return !holds_.empty(); }

  // For its taps.
  void add(Tap& tap) { taps_.push_back(&tap); }
  void remove(Tap& tap) { std::erase(taps_, &tap); }
  const Breakpoints& breakpoints() const { return breakpoints_; }
  void consider(Tap& tap, const Moment& moment);
  wire::Orders orders_for(std::int64_t pid, wire::Orders usual) const;
  // The latest time for which it was switched off.
  TimeRange time_off(Switch source) const { return time_off_[index_of(source)].value_or(TimeRange{Time{}, Time{}}); }
  SensorValues& sensors_of(const Device& device) { return sensors_[device.uuid]; }

 private:
  struct Tracer {
    std::int64_t pid = 0;
    Tap* tap = nullptr;
    const TracedProcess* process = nullptr;
    bool is_traced = false;
  };
  // What has been chosen for a program, or has happened to it.
  struct Control {
    Tracing tracing{};
    Time released;
    std::int64_t releases_by_signal = 0;
    bool is_ending = false;  // a signal has asked it to, so breakpoints hold it no more
  };

  std::vector<Tracer> tracers() const;
  Result<Tracer> tracer_of(std::optional<std::int64_t> pid) const;
  bool is_off(Switch source) const { return time_off(source).end == TimeRange{}.end; }
  bool wants_stacks(std::int64_t pid) const;

  Status obey(const Request& request);
  Status add_breakpoint(const Request& request);
  Status steer_program(const Request& request);
  Status launch_probe(const Request& request);
  void set_source(Switch source, bool on);

  void act_on(Hit& hit, Breakpoint& breakpoint, const Moment& moment);
  void save_for(Hit& hit, Breakpoint& breakpoint);
  // Gives whether a hold has begun.
  bool hold_for(Hit& hit, const Breakpoint& breakpoint, const Moment& moment);
  void note_saved(TimeRange range, const Result<std::string>& path);
  void release(std::optional<std::int64_t> pid);
  void tend_holds(Time time);
  HoldView view_of(const Tracer& tracer) const;
  State state() const;

  DebugOptions options_;
  StackPolicy stack_policy_;
  ExcerptSaver saver_;
  ProbeLauncher launcher_;
  Breakpoints breakpoints_;
  std::vector<Tap*> taps_;
  std::array<std::optional<TimeRange>, kSwitches> time_off_;
  std::map<std::string, SensorValues> sensors_;  // by UUID: taps have their own ids
  std::map<std::int64_t, Control> controls_;     // by pid
  std::map<std::int64_t, Hold> holds_;           // likewise
  std::uint32_t last_round_ = 0;
  std::deque<Hit> hits_;  // newest first
  bool has_let_go_ = false;
  Time next_show_;
  Time next_tidy_;
};

}  // namespace warpglass::debug
