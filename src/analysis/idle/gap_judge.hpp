#pragma once

#include "analysis/idle/ledger.hpp"

namespace warpglass {

struct DeviceWork {
  Link link{};
  std::optional<CopyClass> copy;  // empty for a kernel or a set
  bool is_upload = false;
  std::optional<TimeRange> launch;  // the call that queued it
};

// Says why the host was late with the work that ends each gap.
//
// Time in which the host did something else for long, or was in a slow call, speaks for itself. The rest is the
// ordinary cost of launching, and whether the device should have felt it is a what-if: a host that is never blocked
// runs ahead by the time that it would have been blocked for. So that time is kept as a lead, and idle time that the
// lead would have hidden is blamed on what blocked the host.
class GapJudge {
 public:
  GapJudge(IdleLedger& ledger, const HostHistory& host, const SteadyPart& steady, bool has_calls,
           bool small_copies_abound);

  // Takes all the device's work, with the gap before it, which may be empty. Gives the time charged to `dispatch`.
  Duration judge(TimeRange gap, const DeviceWork& work);

 private:
  struct Blocker {
    IdleCause cause = IdleCause::launch_overhead;
    HostClue clue;
    bool reads_scalar = false;
  };

  Duration judge_queued(TimeRange gap);
  void judge_late(TimeRange gap);
  void judge_quiet(TimeRange stretch, Time quiet_since);
  void judge_call(const HostCall& call, TimeRange stretch);
  void judge_pace(TimeRange stretch, const HostClue& clue);
  void charge_with_samples(IdleCause cause, TimeRange stretch, const HostClue& clue);

  std::optional<Blocker> blocker_in(const HostCall& call, TimeRange gap) const;
  void note_blockers(TimeRange gap);
  bool is_among_small_copies() const;
  IdleCause cause_of_waiting_for(const DeviceWork& work) const;

  IdleLedger& ledger_;
  const HostHistory& host_;
  const SteadyPart& steady_;
  bool has_calls_;
  bool small_copies_abound_;
  Duration shortest_stall_;
  Duration longest_lead_;

  DeviceWork previous_;
  DeviceWork next_;
  Blocker blocker_;
  Time blocked_until_ = Time::min();
  Duration lead_{};
  std::int64_t work_since_block_;
  std::int64_t work_between_blocks_;
};

}  // namespace warpglass
