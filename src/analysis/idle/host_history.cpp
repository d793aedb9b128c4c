#include "analysis/idle/host_history.hpp"

#include "analysis/intervals.hpp"
#include "analysis/vocabulary.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kMostRemembered = 1 << 16;
constexpr std::size_t kMostOpenScopes = 4096;
// Of the calls, and of the scopes, that are open together. Each gap looks at them all, so only the latest are kept.
constexpr std::ptrdiff_t kMostAtOnce = 256;
constexpr std::size_t kScopesBetweenWeedings = 64;
constexpr std::size_t kCallsToSearch = 8;
constexpr Duration kShortestScope = std::chrono::microseconds{100};
// A range that is much longer than a stall says nothing about it.
constexpr double kLongestActivityInStalls = 1.2;

}  // namespace

std::vector<CallSites::Open>& CallSites::open_at(const Span& span) {
  std::vector<Open>& open = open_[span.track];
  while (!open.empty() && open.back().end <= span.start) open.pop_back();
  return open;
}

PlaceId CallSites::enter(const Span& scope) {
  const PlaceId place = scope.kind == SpanKind::frame ? places_.of_frame(scope.name) : places_.of_stack(scope.stack);
  if (!is_set(place)) return place;
  if (std::vector<Open>& open = open_at(scope); open.size() < kMostOpenScopes) open.push_back({scope.end(), place});
  return place;
}

PlaceId CallSites::of_call(const Span& call) {
  if (const PlaceId own = places_.of_stack(call.stack); is_set(own) || open_.empty()) return own;
  const std::vector<Open>& open = open_at(call);
  return open.empty() ? PlaceId{} : open.back().place;
}

void HostHistory::add_call(const HostCall& call) {
  if (calls_.size() == kMostRemembered) calls_.pop_front();
  calls_.push_back(call);
}

void HostHistory::add_scope(const Span& scope, PlaceId place) {
  if (scope.duration < kShortestScope || scopes_.size() == kMostRemembered) return;
  scopes_.push_back({{scope.start, scope.end()}, scope.name, place, scope.kind == SpanKind::frame});
}

const HostCall* HostHistory::add_sample(const Event& sample, const HostClue& clue) {
  if (samples_.size() == kMostRemembered) samples_.pop_front();
  samples_.emplace_back(sample.start, clue);
  const auto last = calls_.rbegin() + static_cast<std::ptrdiff_t>(std::min(calls_.size(), kCallsToSearch));
  const auto call = std::find_if(calls_.rbegin(), last, [&](const HostCall& candidate) {
    return candidate.thread == sample.track && holds(candidate.range, sample.start);
  });
  if (call == last) return nullptr;
  if (!is_set(call->place)) call->place = clue.place;
  return &*call;
}

void HostHistory::forget_before(Time time) {
  // One thread may sit in a long call while others come and go, so those that have ended are taken from behind it.
  auto begun = calls_.begin();
  for (; begun != calls_.end() && begun->range.start <= time; ++begun) {
    if (begun->range.end <= time) quiet_since_ = std::max(quiet_since_, begun->range.end);
  }
  const auto has_ended = [&](const HostCall& call) { return call.range.end <= time; };
  const auto open = std::remove_if(std::make_reverse_iterator(begun), calls_.rend(), has_ended).base();
  calls_.erase(calls_.begin(), begun - std::min(begun - open, kMostAtOnce));
  while (!samples_.empty() && samples_.front().first < time) samples_.pop_front();
  if (scopes_.size() < scopes_kept_ + kScopesBetweenWeedings) return;
  std::erase_if(scopes_, [&](const Scope& scope) { return scope.range.end <= time; });
  const auto later = std::partition_point(scopes_.begin(), scopes_.end(),
                                          [&](const Scope& scope) { return scope.range.start <= time; });
  scopes_.erase(scopes_.begin(), later - std::min(later - scopes_.begin(), kMostAtOnce));
  scopes_kept_ = scopes_.size();
}

HostClue HostHistory::scopes_over(TimeRange stretch, Duration quiet) const {
  HostClue clue;
  for (const Scope& scope : scopes_) {  // outer ones come first
    if (overlap(scope.range, stretch) < stretch.length() / 2) continue;
    const std::string_view name = catalog_.text(scope.name);
    if (is_set(scope.place)) clue.place = scope.place;
    if (contains_any(name, {"DataLoader", "dataloader"})) clue.in_data_loader = true;
    const bool is_telling = fraction(scope.range.length(), quiet) <= kLongestActivityInStalls;
    if (!scope.is_frame && is_telling && !name.starts_with(kProfilerStep)) clue.activity = scope.name;
  }
  return clue;
}

}  // namespace warpglass
