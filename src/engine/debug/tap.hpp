#pragma once

#include "capture/receiver.hpp"
#include "capture/stacks/stack_sampler.hpp"
#include "engine/debug/breakpoints.hpp"

namespace warpglass::debug {

class Debugger;

// Stands in front of a sink. It shows each row to the breakpoints, and drops the samples of sources that are off.
class Tap final : public Sink {
 public:
  // Both must outlive it.
  Tap(Debugger& debugger, Sink& rows);
  Tap(const Tap&) = delete;
  Tap& operator=(const Tap&) = delete;
  ~Tap() override;

  // What writes to it, for the debugger to steer.
  void use(Receiver& receiver);
  void use(StackSampler& stacks) { stacks_ = &stacks; }
  // Before they go, unless the debugger takes no more steps.
  void let_go();

  Catalog& catalog() override { return catalog_; }
  void add(const Span& span) override;
  void add(const Event& event) override;
  void add(const Allocation& allocation) override;
  void add(const Sample& sample) override;
  // After the last row.
  void finish();

  // For the debugger.
  Receiver* receiver() const { return receiver_; }
  StackSampler* stacks() const { return stacks_; }
  ProgramFacts& facts_of(ProcessId process) { return programs_[process]; }
  void mark(Time time, ProcessId process, std::string_view name);
  // Tries the rules on what has become known since the last step.
  void step(Time time);
  // Writes down which sources are off, and lets go of programs that have ended.
  void tidy(Time time);

 private:
  void happen(Occasion occasion, ProcessId process, DeviceId device, const Span& span);
  void add_readings(const Source& source, const Sample& sample);
  void find_idle_gaps(Time time, ProcessId process, ProgramFacts& program);
  void write_coverage(Time time);

  Debugger& debugger_;
  Sink& rows_;
  Catalog& catalog_;
  Receiver* receiver_ = nullptr;
  StackSampler* stacks_ = nullptr;
  std::map<ProcessId, ProgramFacts> programs_;
  std::map<ProcessId, TrackId> marks_tracks_;
  std::map<SourceId, CoverageId> off_rows_;
};

}  // namespace warpglass::debug
