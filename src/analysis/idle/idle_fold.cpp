#include "analysis/idle/idle_fold.hpp"

#include "base/numbers.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t kLargestScalar = 16;
// Below this a copy's fixed cost outweighs its bytes on a fast bus.
constexpr std::int64_t kLargestSmallCopy = 256 << 10;
constexpr double kUnhinderedPace = 0.25;      // the quantile of launches that nothing else came before
constexpr Duration kLongestSmallCopy = 10us;  // where its size is not known
constexpr Duration kLongestFaultService = 500us;
constexpr std::int64_t kManyCopies = 32;
constexpr std::int64_t kWorkForEachOfManyCopies = 5;

bool small_copies_abound(const DeviceTotals& device) {
  return device.copies >= kManyCopies && device.copies * kWorkForEachOfManyCopies >= device.operations();
}

Intervals blind_time(const DeviceTotals& device) {
  return device.incomplete ? Intervals{{TimeRange{}}} : device.coverage.blind;
}

}  // namespace

CopyClass class_of_copy(CopyKind kind, std::int64_t bytes, Duration duration) {
  if (kind.is_migration) return CopyClass::migration;
  if (bytes > 0 && bytes <= kLargestScalar && kind.direction == CopyDirection::device_to_host) return CopyClass::scalar;
  if (bytes > 0 ? bytes <= kLargestSmallCopy : duration <= kLongestSmallCopy) return CopyClass::small;
  if (!kind.crosses_bus()) return CopyClass::other;
  return kind.is_pageable() ? CopyClass::pageable : CopyClass::large;
}

IdleFold::IdleFold(const Vocabulary& words, const DeviceTotals& device, const SteadyPart& steady,
                   const RequestWaits& waits, TimeRange from, const IdleListener& on_idle)
    : words_(words),
      steady_(steady),
      waits_(waits),
      limits_(from),
      host_(words.catalog()),
      ledger_(steady, device.extent.value_or(from), blind_time(device), device.id, on_idle),
      judge_(ledger_, host_, steady, !device.launching_threads.empty(), small_copies_abound(device)),
      facts_{.device = device.id},
      busy_until_(from.start) {}

void IdleFold::add_work(const Span& work, const HostCall* launch) {
  DeviceWork next{.link = work.link, .launch = launch ? std::optional{launch->range} : std::nullopt};
  if (work.kind == SpanKind::copy) {
    const CopyKind kind = words_.copy_kind(work);
    next.copy = class_of_copy(kind, work.bytes, work.duration);
    next.is_upload = kind.direction == CopyDirection::host_to_device;
  }
  const bool in_graph = work.graph != 0 || (launch && launch->role == CallRole::graph_launch);
  if (in_graph && next.copy == CopyClass::small) next.copy = CopyClass::other;

  TimeRange gap{busy_until_, std::max(busy_until_, std::min(work.start, limits_.end))};
  host_.forget_before(gap.start);
  if (gap.end > gap.start) ledger_.begin_gap(gap, next.is_upload);
  if (waits_.explain(gap)) {
    ledger_.charge(IdleCause::no_requests, gap);
    gap.start = gap.end;
  }
  // A graph's later nodes do not wait for the call to return.
  if (in_graph && launch && launch->range.start < gap.start && gap.length() < kLongestSmallCopy)
    next.launch->end = gap.start;
  const Duration dispatch = judge_.judge(gap, next);
  busy_until_ = std::max(busy_until_, work.end());

  running_copy_.reset();
  if (!steady_.counts(work.start)) return;
  facts_.kernels += work.kind == SpanKind::kernel ? 1 : 0;
  ++(in_graph ? facts_.graph_work : facts_.other_work);
  if (in_graph) facts_.graph_dispatch += dispatch;
  if (next.copy) count_copy(work, next, launch ? launch->place : PlaceId{});
}

void IdleFold::count_copy(const Span& copy, const DeviceWork& work, PlaceId place) {
  const CopyClass kind = steady_.stalled.holds(copy.start) ? CopyClass::other : work.copy.value_or(CopyClass::other);
  CopyShare& share = facts_.copies[kind];
  ++share.count;
  share.uploads += work.is_upload ? 1 : 0;
  add_saturating(share.bytes, std::max<std::int64_t>(copy.bytes, 0));
  add_saturating(share.time, copy.duration);
  if (!share.example || copy.duration > share.example->length()) share.example = {copy.start, copy.end()};
  copy_places_[kind].add(place, copy.duration);
  running_copy_ = kind;

  if (kind != CopyClass::migration) return;
  const bool continues = migrating_until_ && copy.start - *migrating_until_ <= kLongestFaultService;
  const Time from = continues ? *migrating_until_ : copy.start;
  migrating_until_ = std::max(from, copy.end());
  facts_.migrating += *migrating_until_ - from;
}

void IdleFold::add_call(const HostCall& call) {
  if (call.role == CallRole::other) return;
  host_.add_call(call);
  CallShare* share = call.role == CallRole::wait       ? &facts_.waits
                     : call.role == CallRole::allocate ? &facts_.allocations
                     : call.role == CallRole::free     ? &facts_.frees
                     : queues_work(call.role)          ? &facts_.launches
                                                       : nullptr;
  const auto before = std::exchange(last_call_end_, call.range.end);
  if (!share || !steady_.counts(call.range.start)) return;
  if (call.role == CallRole::launch && before)
    launch_intervals_.add(call.range.end - std::min(*before, call.range.start));
  ++share->count;
  add_saturating(share->time, call.range.length());
}

const HostCall* IdleFold::add_sample(const Event& sample, const HostClue& clue) {
  const HostCall* call = host_.add_sample(sample, clue);
  if (call && call->role == CallRole::copy && running_copy_)
    copy_places_[*running_copy_].add(clue.place, steady_.stack_period);
  return call;
}

IdleFacts IdleFold::finish(const Places& places) {
  if (launch_intervals_.count() > 0)
    facts_.launching =
        scaled(launch_intervals_.quantile(kUnhinderedPace), static_cast<double>(launch_intervals_.count()));
  ledger_.finish(facts_, words_.catalog(), places);
  copy_places_.for_each(
      [&](CopyClass kind, const Votes<PlaceId>& votes) { facts_.copies[kind].where = places.line(votes.winner()); });
  return facts_;
}

}  // namespace warpglass
