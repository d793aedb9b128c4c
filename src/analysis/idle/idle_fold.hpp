#pragma once

#include <memory>

#include "analysis/idle/gap_judge.hpp"
#include "analysis/idle/request_waits.hpp"
#include "analysis/kernels/distribution.hpp"

namespace warpglass {

// Explains the idle time of one device, from its work and from the threads that launch it.
class IdleFold {
 public:
  IdleFold(const Vocabulary& words, const DeviceTotals& device, const SteadyPart& steady, const RequestWaits& waits,
           TimeRange from, const IdleListener& on_idle);
  IdleFold(const IdleFold&) = delete;

  void add_work(const Span& work, const HostCall* launch);
  void add_call(const HostCall& call);
  void add_scope(const Span& scope, PlaceId place) { host_.add_scope(scope, place); }
  // Gives the call that the thread was in, if any.
  const HostCall* add_sample(const Event& sample, const HostClue& clue);

  IdleFacts finish(const Places& places);

 private:
  void count_copy(const Span& copy, const DeviceWork& work, PlaceId place);

  const Vocabulary& words_;
  const SteadyPart& steady_;
  const RequestWaits& waits_;
  TimeRange limits_;
  HostHistory host_;
  IdleLedger ledger_;
  GapJudge judge_;
  IdleFacts facts_;
  ByEnum<CopyClass, Votes<PlaceId>> copy_places_;
  std::optional<CopyClass> running_copy_;  // when the latest work is a copy that was counted
  Distribution launch_intervals_;          // from the end of the call before
  std::optional<Time> last_call_end_;
  Time busy_until_;
  std::optional<Time> migrating_until_;
};

CopyClass class_of_copy(CopyKind kind, std::int64_t bytes, Duration duration);

}  // namespace warpglass
