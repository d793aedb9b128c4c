#pragma once

#include <list>
#include <set>

#include "engine/debug/break_rule.hpp"
#include "engine/debug/program_facts.hpp"
#include "engine/debug/state.hpp"

namespace warpglass::debug {

// Something that has happened, with all that a rule may ask about it.
struct Moment {
  Occasion occasion{};
  Time time;
  const Catalog& catalog;
  ProcessId process{};
  const ProgramFacts* program = nullptr;
  DeviceId device{};
  const SensorValues* sensors = nullptr;
  Span span;  // an idle gap, a mark and a stack sample are given as spans too
};

struct Breakpoint {
  std::int64_t id = 0;
  BreakRule rule;
  Action action{};
  std::optional<std::int64_t> pid;
  bool on = true;
  std::int64_t hits = 0;
  std::int64_t saves = 0;
  std::int64_t told = 0;  // hits, on the terminal
  std::set<std::size_t> unknown_fields;
  std::map<std::array<std::int64_t, 3>, rules::Trigger> triggers;  // by occasion and subject

  BreakpointView view() const;
};

class Breakpoints {
 public:
  using OnHit = FunctionRef<void(Breakpoint&, const std::string& summary)>;

  Status add(BreakRule rule, Action action, std::optional<std::int64_t> pid);
  Status enable(std::int64_t id, bool on);
  Status remove(std::int64_t id);
  const std::list<Breakpoint>& all() const { return all_; }

  // Whether any is tried on such occasions.
  bool wait_for(Occasion occasion) const { return occasions_.has(occasion); }
  bool need_sensors() const { return need_sensors_; }
  bool need_stacks_of(std::int64_t pid) const;
  // An instant is a hit whenever the rule is true. A state is one when the rule becomes true.
  void try_all(const Moment& moment, OnHit on_hit);

 private:
  void gather_occasions();

  std::list<Breakpoint> all_;
  std::int64_t last_id_ = 0;
  Occasions occasions_;
  bool need_sensors_ = false;
};

}  // namespace warpglass::debug
