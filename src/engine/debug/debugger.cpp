#include "engine/debug/debugger.hpp"

#include <fmt/core.h>

#include "base/proc.hpp"
#include "base/units.hpp"

namespace warpglass::debug {
namespace {

using namespace std::chrono_literals;

constexpr Duration kShowInterval = 100ms;
constexpr Duration kBusyInterval = 20ms;
constexpr Duration kTidyInterval = 1s;
// With no page, a program that comes to no launch or mark within this is told of as it is.
constexpr Duration kLongestUnattendedHold = 3s;
constexpr std::size_t kListedHits = 50;
constexpr std::int64_t kToldHits = 3;
constexpr std::int64_t kMostSaves = 10;

std::string headline_of(const Hit& hit) {
  return fmt::format("breakpoint {} ({}) was hit{}: {}", hit.breakpoint, printable(hit.rule),
                     hit.pid ? fmt::format(" in process {}", *hit.pid) : "", hit.summary);
}

std::string tally_of(const BreakpointView& breakpoint) {
  std::string text =
      fmt::format("breakpoint {} ({}) was {}", breakpoint.id, printable(breakpoint.rule),
                  breakpoint.hits == 0 ? "never hit" : "hit " + count_of(breakpoint.hits, "time", "times"));
  for (const Error& unknown : breakpoint.waiting_for)
    text += fmt::format("\n  {} never had a value: {}", printable(unknown.message), unknown.fix);
  return text;
}

}  // namespace

Debugger::Debugger(DebugOptions options, StackPolicy stacks, ExcerptSaver saver)
    : options_(std::move(options)), stack_policy_(stacks), saver_(std::move(saver)) {
  for (BreakRule& rule : std::exchange(options_.rules, {})) {
    if (const Status added = breakpoints_.add(std::move(rule), options_.action, {}); !added)
      options_.tell(added.error().message);
  }
}

Debugger::~Debugger() {
  if (options_.desk) options_.desk->close();
}

std::vector<Debugger::Tracer> Debugger::tracers() const {
  std::vector<Tracer> all;
  for (Tap* tap : taps_) {
    if (!tap->receiver()) continue;
    tap->receiver()->for_each_tracer([&](const TracedProcess& process, const wire::Orders& orders) {
      const bool is_traced = process.is_tracing().value_or(orders.mode == wire::Mode::tracing);
      all.push_back({tap->catalog().processes[process.id()].pid, tap, &process, is_traced});
    });
  }
  return all;
}

// After an exec, a pid has two for a moment.
Result<Debugger::Tracer> Debugger::tracer_of(std::optional<std::int64_t> pid) const {
  const std::vector<Tracer> all = tracers();
  const auto found = std::find_if(all.rbegin(), all.rend(), [&](const Tracer& each) { return each.pid == pid; });
  if (found != all.rend()) return *found;
  return Error{pid ? fmt::format("process {} has no tracer that is connected here", *pid) : "the request needs a pid"};
}

wire::Orders Debugger::orders_for(std::int64_t pid, wire::Orders usual) const {
  if (has_let_go_) return usual;
  const auto control = controls_.find(pid);
  const Tracing chosen = control == controls_.end() ? Tracing::automatic : control->second.tracing;
  const auto hold = holds_.find(pid);
  const bool is_held = hold != holds_.end();
  const bool is_usual = chosen == Tracing::automatic;
  const bool is_traced =
      is_usual ? !is_off(Switch::trace) && (is_held || usual.mode == wire::Mode::tracing) : chosen == Tracing::on;
  return {.hold = is_held ? hold->second.orders : wire::Hold{},
          .mode = is_traced ? wire::Mode::tracing : wire::Mode::paused,
          .takes_values = !is_off(Switch::training) && (is_usual ? usual.takes_values != 0 : chosen == Tracing::on)};
}

bool Debugger::wants_stacks(std::int64_t pid) const {
  const auto control = controls_.find(pid);
  const bool is_attached = control != controls_.end() && control->second.tracing == Tracing::on;
  return !is_off(Switch::stacks) && (stack_policy_ == StackPolicy::always || is_attached || holds_.contains(pid) ||
                                     breakpoints_.need_stacks_of(pid));
}

void Debugger::consider(Tap& tap, const Moment& moment) {
  breakpoints_.try_all(moment, [&](Breakpoint& breakpoint, const std::string& summary) {
    const auto pid = moment.program ? std::optional{moment.catalog.processes[moment.process].pid} : std::nullopt;
    Hit hit{breakpoint.id, breakpoint.rule.rule.text, breakpoint.action, moment.time, pid, summary};
    tap.mark(hit.time, moment.process, fmt::format("breakpoint {}: {}", breakpoint.id, hit.rule));
    act_on(hit, breakpoint, moment);
    hits_.push_front(std::move(hit));
    if (hits_.size() > kListedHits) hits_.pop_back();
  });
}

void Debugger::save_for(Hit& hit, Breakpoint& breakpoint) {
  if (saver_.will_hold(hit.time)) return;
  if (++breakpoint.saves <= kMostSaves) return saver_.save_around(hit.time, "Saved because " + headline_of(hit));
  hit.failure = fmt::format("a breakpoint saves {} recordings at most", kMostSaves);
}

bool Debugger::hold_for(Hit& hit, const Breakpoint& breakpoint, const Moment& moment) {
  const auto wanted = hit.pid ? hit.pid : breakpoint.pid;
  const auto kernel = moment.occasion == Occasion::kernel ? std::optional{moment.span} : std::nullopt;
  bool has_program = false;
  bool has_held = false;
  for (const Tracer& tracer : tracers()) {
    if (wanted.value_or(tracer.pid) != tracer.pid) continue;
    has_program = true;
    const Control& control = controls_[tracer.pid];
    // What happened before the program went on may arrive only now.
    if (holds_.contains(tracer.pid) || control.is_ending || hit.time < control.released) continue;
    holds_[tracer.pid] = {{++last_round_}, now(), hit, kernel};
    has_held = true;
  }
  if (!has_program) hit.failure = "there was no program to hold: one can be held only while its tracer is connected";
  return has_held;
}

void Debugger::act_on(Hit& hit, Breakpoint& breakpoint, const Moment& moment) {
  const bool may_tell = breakpoint.told < kToldHits;
  const bool holds = hit.action == Action::hold && !has_let_go_ && (options_.desk || may_tell);
  if (hit.action == Action::save) save_for(hit, breakpoint);
  if (holds && !hold_for(hit, breakpoint, moment) && hit.failure.empty()) return;
  if (!may_tell) return;
  ++breakpoint.told;
  const bool is_held = holds && hit.failure.empty();
  if (is_held && !options_.desk) return;  // it is told of when it has stopped
  const std::string sequel = is_held ? "The program is being held: continue it from the page." : hit.failure;
  options_.tell(headline_of(hit) + (sequel.empty() ? "" : "\n  " + sequel));
}

void Debugger::note_saved(TimeRange range, const Result<std::string>& path) {
  for (Hit& hit : hits_) {
    const bool waits = hit.action == Action::save && hit.recording.empty() && hit.failure.empty();
    if (waits && range.touches(hit.time, hit.time)) path ? hit.recording = *path : hit.failure = path.error().message;
  }
  options_.tell(path ? "saved the seconds around a breakpoint. See: warpglass report " + printable(shell_quoted(*path))
                     : "the seconds around a breakpoint were not saved: " + printable(path.error().message));
}

void Debugger::release(std::optional<std::int64_t> pid) {
  std::erase_if(holds_, [&](const auto& entry) {
    if (pid.value_or(entry.first) != entry.first) return false;
    controls_[entry.first].released = now();
    return true;
  });
}

HoldView Debugger::view_of(const Tracer& tracer) const {
  const StackSampler* const stacks = tracer.tap->stacks();
  const char* const no_stacks = is_off(Switch::stacks)              ? "stacks are switched off"
                                : !stacks || !stacks->is_sampling() ? "stacks are not sampled"
                                                                    : "";
  return debug::view_of(holds_.at(tracer.pid), tracer.tap->catalog(), *tracer.process,
                        tracer.tap->facts_of(tracer.process->id()), no_stacks);
}

void Debugger::tend_holds(Time time) {
  std::vector<std::int64_t> over;
  for (const auto& [pid, hold] : holds_) {
    const auto tracer = tracer_of(pid);
    Control& control = controls_[pid];
    if (!tracer) {
      if (!options_.desk) options_.tell(headline_of(*hold.hit) + "\n  The program ended before it could be held.");
      over.push_back(pid);
    } else if (const std::int64_t signals = tracer->process->hold().releases_by_signal;
               signals > control.releases_by_signal) {
      control.releases_by_signal = signals;
      control.is_ending = true;
      over.push_back(pid);
    } else if (!options_.desk) {
      const HoldView view = view_of(*tracer);
      if (view.stack.empty() && view.stack_absent.empty() && time < hold.asked + kLongestUnattendedHold) continue;
      options_.tell(headline_of(*hold.hit) + text_of(view));
      over.push_back(pid);
    }
  }
  for (const std::int64_t pid : over) release(pid);
}

void Debugger::set_source(Switch source, bool on) {
  if (on != is_off(source)) return;
  const Time time = now();
  auto& off = time_off_[index_of(source)];
  off = on ? TimeRange{off->start, time} : TimeRange{.start = time};
  for (Tap* tap : taps_) tap->tidy(time);
  if (!on) sensors_.clear();
}

Status Debugger::add_breakpoint(const Request& request) {
  auto rule = parse_break_rule(request.rule);
  if (!rule) return rule.error();
  if (const auto tracer = tracer_of(request.pid); request.pid && !tracer) return tracer.error();
  for (auto& [pid, control] : controls_) control.is_ending = false;
  return breakpoints_.add(std::move(*rule), request.action, request.pid);
}

Status Debugger::steer_program(const Request& request) {
  const auto tracer = tracer_of(request.pid);
  if (!tracer) return tracer.error();
  const std::int64_t pid = tracer->pid;
  if (request.type == RequestType::set_tracing) {
    controls_[pid].tracing = request.tracing;
    if (request.tracing == Tracing::off) release(pid);
  } else if (request.type == RequestType::hold) {
    controls_[pid].is_ending = false;
    holds_.try_emplace(pid, Hold{{++last_round_}, now()});
  } else {
    const auto hold = holds_.find(pid);
    if (hold == holds_.end() || tracer->process->hold().round != hold->second.orders.round)
      return Error{fmt::format("process {} has not stopped", pid), "hold it, and wait until it has"};
    hold->second.orders = {++last_round_, static_cast<std::uint32_t>(request.count)};
    hold->second.has_stepped = true;
    hold->second.kernel.reset();
  }
  return {};
}

Status Debugger::launch_probe(const Request& request) {
  const auto tap = std::find_if(taps_.rbegin(), taps_.rend(), [](const Tap* each) { return each->receiver(); });
  if (tap == taps_.rend()) return Error{"this server traces no programs", "start it without --no-tracing"};
  const auto pid = launcher_.launch(request, (*tap)->receiver()->address());
  if (!pid) return pid.error();
  controls_[*pid] = {Tracing::on};
  return {};
}

Status Debugger::obey(const Request& request) {
  switch (request.type) {
    // clang-format off
    case RequestType::set_source:        set_source(request.source, request.on); return {};
    case RequestType::resume:            release(request.pid); return {};
    case RequestType::add_breakpoint:    return add_breakpoint(request);
    case RequestType::enable_breakpoint: return breakpoints_.enable(request.breakpoint, request.on);
    case RequestType::remove_breakpoint: return breakpoints_.remove(request.breakpoint);
    case RequestType::find_devices:      return launcher_.find_devices();
    case RequestType::launch:            return launch_probe(request);
    default:                             return steer_program(request);
      // clang-format on
  }
}

State Debugger::state() const {
  State state{.hits = {hits_.begin(), hits_.end()},
              .devices = launcher_.devices(),
              .launches = {launcher_.launches().begin(), launcher_.launches().end()}};
  for (std::size_t index = 0; index < kSwitches; ++index) state.is_off[index] = is_off(static_cast<Switch>(index));
  for (const Breakpoint& breakpoint : breakpoints_.all()) state.breakpoints.push_back(breakpoint.view());
  if (has_let_go_) return state;
  for (const Tracer& tracer : tracers()) {
    const auto control = controls_.find(tracer.pid);
    state.programs.push_back({tracer.pid, tracer.tap->catalog().processes[tracer.process->id()].command,
                              control == controls_.end() ? Tracing::automatic : control->second.tracing,
                              tracer.is_traced});
    if (holds_.contains(tracer.pid)) state.holds.push_back(view_of(tracer));
  }
  return state;
}

Duration Debugger::step(Time time) {
  if (options_.desk) {
    for (const Desk::Ticket& ticket : options_.desk->take()) ticket.reply(obey(ticket.request));
  }
  for (Tap* tap : taps_) {
    tap->step(time);
    const auto is_wanted = [&](ProcessId process) { return wants_stacks(tap->catalog().processes[process].pid); };
    if (tap->stacks()) tap->stacks()->sample_only(is_wanted);
  }
  tend_holds(time);
  launcher_.step();
  saver_.step(time, [this](TimeRange range, const Result<std::string>& path) { note_saved(range, path); });
  if (time >= next_tidy_) {
    next_tidy_ = time + kTidyInterval;
    for (Tap* tap : taps_) tap->tidy(time);
    std::erase_if(controls_, [](const auto& entry) { return !process_stat(entry.first); });
  }
  if (options_.desk && time >= next_show_) {
    next_show_ = time + kShowInterval;
    options_.desk->show(state());
  }
  return is_holding() || launcher_.is_busy() ? kBusyInterval : kTidyInterval;
}

void Debugger::let_go() {
  if (std::exchange(has_let_go_, true)) return;
  for (const auto& [pid, hold] : std::exchange(holds_, {})) {
    if (!options_.desk) options_.tell(headline_of(*hold.hit) + "\n  The recording ended before the program was held.");
  }
  if (options_.desk) options_.desk->close();
}

void Debugger::finish() {
  let_go();
  saver_.finish([this](TimeRange range, const Result<std::string>& path) { note_saved(range, path); });
  for (const Breakpoint& breakpoint : breakpoints_.all()) options_.tell(tally_of(breakpoint.view()));
  if (options_.desk) options_.desk->show(state());
}

}  // namespace warpglass::debug
