#pragma once

#include <map>

#include "analysis/idle/host_history.hpp"
#include "analysis/idle/idle_facts.hpp"
#include "analysis/intervals.hpp"

namespace warpglass {

// The part of a run that is judged.
struct SteadyPart {
  TimeRange range;
  Intervals counted;  // the range without its pauses and the steps that were not seen whole
  Intervals stalled;  // the recurring slow steps
  std::optional<Duration> step;
  std::int64_t kernels_in_step = 0;
  Duration stack_period{};  // what one sampled stack stands for

  bool counts(Time time) const { return holds(range, time) && counted.holds(time); }
};

// Weighs the candidates for something, and names the heaviest.
template <class Id>
class Votes {
 public:
  void add(Id id, Duration weight) {
    if (is_set(id)) weights_[id] += seconds(weight);
  }
  // The zero id unless it has this much.
  Id winner(Duration least = {}) const {
    const auto best = std::max_element(weights_.begin(), weights_.end(),
                                       [](const auto& a, const auto& b) { return a.second < b.second; });
    return best != weights_.end() && best->second >= seconds(least) ? best->first : Id{};
  }

 private:
  std::map<Id, double> weights_;
};

// Books each stretch of one device's idle time to one cause.
class IdleLedger {
 public:
  IdleLedger(const SteadyPart& steady, TimeRange span, Intervals blind, DeviceId device, const IdleListener& listener)
      : steady_(steady), span_(span), blind_(std::move(blind)), device_(device), listener_(listener) {}

  void begin_gap(TimeRange gap, bool before_upload);
  // A stretch of that gap. Gives the time that counted for the steady part.
  Duration charge(IdleCause cause, TimeRange stretch, const HostClue& clue = {});
  void note(IdleCause cause, const HostClue& clue, Duration weight);
  Duration seen(TimeRange stretch) const { return stretch.length() - blind_.within(stretch); }

  void finish(IdleFacts& facts, const Catalog& catalog, const Places& places) const;

 private:
  struct Tally {
    IdleShare share;
    Time last_gap = Time::min();
    Votes<PlaceId> places;
    Votes<NameId> activities;
    Votes<NameId> states;
  };

  void book(IdleCause cause, TimeRange stretch);
  IdleCause booked_as(IdleCause cause) const { return in_stalled_step_ ? IdleCause::periodic_stall : cause; }

  const SteadyPart& steady_;
  TimeRange span_;
  Intervals blind_;
  DeviceId device_;
  const IdleListener& listener_;
  TimeRange gap_;
  bool before_upload_ = false;
  bool counts_ = false;
  bool in_stalled_step_ = false;
  ByEnum<IdleCause, Duration> whole_span_;
  ByEnum<IdleCause, Tally> tallies_;
};

}  // namespace warpglass
