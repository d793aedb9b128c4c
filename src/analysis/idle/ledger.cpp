#include "analysis/idle/ledger.hpp"

namespace warpglass {
namespace {

// An activity is named only when it had this much of a cause's time.
constexpr int kActivityPart = 3;

TimeRange cut_to(TimeRange range, TimeRange limits) {
  const Time start = std::max(range.start, limits.start);
  return {start, std::max(start, std::min(range.end, limits.end))};
}

}  // namespace

void IdleLedger::begin_gap(TimeRange gap, bool before_upload) {
  const Time last = gap.end - Duration{1};
  gap_ = gap;
  before_upload_ = before_upload;
  counts_ = steady_.counts(last);
  in_stalled_step_ = steady_.stalled.holds(last);
}

void IdleLedger::book(IdleCause cause, TimeRange stretch) {
  stretch = cut_to(stretch, span_);
  whole_span_[cause] += seen(stretch);
  if (!listener_) return;
  const std::vector<TimeRange>& blind = blind_.ranges();
  auto next = std::partition_point(blind.begin(), blind.end(), [&](TimeRange r) { return r.end <= stretch.start; });
  for (; next != blind.end() && next->start < stretch.end; ++next) {
    if (next->start > stretch.start) listener_(device_, cause, {stretch.start, next->start});
    stretch.start = next->end;
  }
  if (stretch.start < stretch.end) listener_(device_, cause, stretch);
}

Duration IdleLedger::charge(IdleCause cause, TimeRange stretch, const HostClue& clue) {
  if (stretch.end <= stretch.start) return {};
  const TimeRange& range = steady_.range;
  const TimeRange within = cut_to(stretch, range);
  const auto outside = [&](IdleCause phase) { return cause == IdleCause::no_requests ? cause : phase; };
  if (within != stretch) {
    book(outside(IdleCause::start_up), {stretch.start, std::min(stretch.end, range.start)});
    book(outside(IdleCause::wind_down), {std::max(stretch.start, range.end), stretch.end});
  }
  if (!counts_) {
    // A step that the tracer saw only in part is left out too, but it is no pause.
    book(blind_.empty() ? outside(IdleCause::pause) : cause, within);
    return {};
  }

  const IdleCause booked = outside(booked_as(cause));
  const Duration time = seen(within);
  book(booked, within);
  Tally& tally = tallies_[booked];
  IdleShare& share = tally.share;
  share.time += time;
  if (before_upload_) share.before_uploads += time;
  if (std::exchange(tally.last_gap, gap_.start) != gap_.start) ++share.gaps;
  if (!share.longest_gap || within.length() > share.longest_gap->length()) share.longest_gap = within;
  note(cause, clue, time);
  return time;
}

void IdleLedger::note(IdleCause cause, const HostClue& clue, Duration weight) {
  if (!counts_) return;
  Tally& tally = tallies_[booked_as(cause)];
  tally.places.add(clue.place, weight);
  tally.activities.add(clue.activity, weight);
  tally.states.add(clue.state, weight);
  if (clue.in_data_loader) tally.share.in_data_loader += weight;
}

void IdleLedger::finish(IdleFacts& facts, const Catalog& catalog, const Places& places) const {
  facts.whole_span = whole_span_;
  tallies_.for_each([&](IdleCause cause, const Tally& tally) {
    IdleShare& share = facts.idle[cause] = tally.share;
    share.where = places.line(tally.places.winner());
    share.activity = catalog.text(tally.activities.winner(share.time / kActivityPart));
    share.state = catalog.text(tally.states.winner(share.time / kActivityPart));
  });
}

}  // namespace warpglass
