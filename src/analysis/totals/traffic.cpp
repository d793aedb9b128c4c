#include "analysis/totals/traffic.hpp"

#include <algorithm>
#include <tuple>

#include "base/numbers.hpp"

namespace warpglass {

std::optional<double> CopyTotals::bytes_per_second() const {
  if (sized_time <= Duration{}) return std::nullopt;
  return static_cast<double>(bytes) / seconds(sized_time);
}

void CopyFold::add(const Span& work, bool from_graph) {
  if (work.kind != SpanKind::copy) {
    if (!latest_graph_copy_.empty()) latest_graph_copy_.erase(work.track);
    return;
  }
  CopyTotals& totals = totals_[work.name];
  ++totals.count;
  add_saturating(totals.total, work.duration);
  if (work.bytes <= 0) return;
  add_saturating(totals.bytes, work.bytes);
  add_saturating(totals.sized_time, work.duration);

  // CUPTI reports a large copy that a graph splits in two as two copies of the full size.
  if (!from_graph || words_.copy_kind(work).direction != CopyDirection::on_device) return;
  const Span before = std::exchange(latest_graph_copy_[work.track], work);
  if (before.link == work.link && before.bytes == work.bytes) add_saturating(totals.doubtful_bytes, work.bytes);
}

std::vector<CopyTotals> CopyFold::finish() const {
  std::vector<CopyTotals> copies;
  for (const auto& [name, totals] : totals_) {
    CopyTotals& copy = copies.emplace_back(totals);
    copy.name = words_.catalog().text(name);
    copy.kind = copy_kind_of(copy.name);
  }
  std::sort(copies.begin(), copies.end(), [](const CopyTotals& a, const CopyTotals& b) {
    return std::tie(b.total, a.name) < std::tie(a.total, b.name);
  });
  return copies;
}

void CallFold::add(const Span& call) {
  auto found = durations_.find(call.name);
  if (found == durations_.end())
    found = durations_.emplace(call.name, Distribution::one_of_many(durations_.size())).first;
  found->second.add(call.duration);
}

std::vector<CallTotals> CallFold::finish() const {
  std::vector<CallTotals> calls;
  for (const auto& [name, durations] : durations_) {
    const std::string_view text = catalog_.text(name);
    calls.push_back({std::string(text), role_of_call(text), durations.statistics()});
  }
  std::sort(calls.begin(), calls.end(), [](const CallTotals& a, const CallTotals& b) {
    return std::tie(b.durations.total, a.name) < std::tie(a.durations.total, b.name);
  });
  return calls;
}

}  // namespace warpglass
