#pragma once

#include "analysis/facts.hpp"
#include "analysis/idle/idle_fold.hpp"
#include "analysis/kernels/kernel_fold.hpp"
#include "analysis/recent_links.hpp"

namespace warpglass {

// The pass that follows the host and the devices together, once the steady part is known. It takes spans, events and
// samples merged in order of their start.
class RunFold {
 public:
  // All must outlive the fold.
  RunFold(const Vocabulary& words, Places& places, const Totals& totals, const SteadyPart& steady, DeviceId judged,
          const RequestWaits& waits, const IdleListener& on_idle);

  void add(const Span& span);
  void add(const Event& event);
  void add(const Sample& sample);
  void finish(Facts& facts);

 private:
  void add_work(const Span& work);
  void add_call(const Span& span);
  void add_scope(const Span& scope);
  bool is_in_loader(StackId stack);

  const Vocabulary& words_;
  Places& places_;
  const Totals& totals_;
  const SteadyPart& steady_;
  KernelFold kernels_;
  ReadingFold readings_;
  CollectiveFold collectives_;
  EndingFold endings_;
  CallSites sites_;
  RecentLinks<HostCall> launches_;
  std::vector<std::unique_ptr<IdleFold>> idle_;  // by device
  std::vector<std::vector<IdleFold*>> fed_by_;   // by thread
  std::unordered_map<NameId, PlaceId> launch_places_;
  std::unordered_map<StackId, bool> in_loader_;
  std::map<PlaceId, std::int64_t> running_at_;
  std::optional<Time> first_call_;
  Duration loading_{};
  Span longest_start_up_call_;
};

}  // namespace warpglass
