#include "analysis/totals/ranges.hpp"

#include <algorithm>

#include "base/numbers.hpp"

namespace warpglass {

std::string without_counters(std::string_view name) {
  std::string result;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t after = std::min(name.find_first_not_of("0123456789", at), name.size());
    const bool is_counter = after > at && at > 0 && contains("# =", name.substr(at - 1, 1)) &&
                            (after == name.size() || contains(" ,)]:/", name.substr(after, 1)));
    const std::size_t length = std::max<std::size_t>(after - at, 1);
    result += is_counter ? "N" : name.substr(at, length);
    at += length;
  }
  return result;
}

void RangeFold::add(const Span& range) {
  std::vector<Open>& open = open_[range.track];
  std::erase_if(open, [&](const Open& earlier) { return earlier.end <= range.start; });
  const Node parent = innermost(range.track, range.end());
  const Node node = open.size() < kMostDepth ? child_of(parent, without_counters(catalog_.text(range.name))) : Node{};
  if (!is_set(node)) {
    ++left_out_;
    return;
  }
  branches_[index_of(node)].durations.add(range.duration);
  RangeTotals& totals = branches_[index_of(node)].totals;
  ++totals.count;
  add_saturating(totals.total, range.duration);
  add_saturating(totals.self, range.duration);
  add_saturating(branches_[index_of(parent)].totals.self, -range.duration);
  open.push_back({range.end(), node});

  TrackId& latest = latest_thread_[catalog_.tracks[range.track].process];
  if (!is_set(innermost(latest, range.end()))) latest = range.track;
}

// PyTorch launches the backward pass from a thread of its own, while the thread with the ranges waits.
RangeFold::Node RangeFold::enclosing(const Span& call) {
  if (open_.empty()) return {};
  const Node own = innermost(call.track, call.end());
  return is_set(own) ? own : innermost(latest_thread_[catalog_.tracks[call.track].process], call.end());
}

void RangeFold::add_device_time(Node node, Duration duration) {
  add_saturating(branches_[index_of(node)].totals.device, duration);
}

RangeFold::Node RangeFold::innermost(TrackId thread, Time until) {
  const std::vector<Open>& open = open_[thread];
  const auto found = std::find_if(open.rbegin(), open.rend(), [&](const Open& range) { return range.end >= until; });
  return found == open.rend() ? Node{} : found->node;
}

RangeFold::Node RangeFold::child_of(Node parent, const std::string& name) {
  auto& children = branches_[index_of(parent)].children;
  if (const auto found = children.find(name); found != children.end()) return found->second;
  const std::size_t depth = is_set(parent) ? branches_[index_of(parent)].totals.depth + 1 : 0;
  if (branches_.size() > kMostNodes || depth >= kMostDepth) return {};
  const auto node = static_cast<Node>(branches_.size());
  children.emplace(name, node);
  branches_.push_back({.totals = {.name = name, .depth = depth},
                       .durations = Distribution::one_of_many(branches_.size()),
                       .parent = parent});
  return node;
}

void RangeFold::flatten(Node node, std::vector<RangeTotals>& flat) const {
  const Branch& branch = branches_[index_of(node)];
  if (is_set(node)) flat.push_back(branch.totals);
  std::vector<Node> children;
  for (const auto& child : branch.children) children.push_back(child.second);
  std::sort(children.begin(), children.end());
  for (const Node child : children) flatten(child, flat);
}

std::vector<RangeTotals> RangeFold::finish() {
  for (std::size_t index = branches_.size() - 1; index > 0; --index) {
    RangeTotals& totals = branches_[index].totals;
    totals.times = branches_[index].durations.statistics();
    totals.self = std::max(totals.self, Duration{});  // ranges within it may overlap each other
    add_device_time(branches_[index].parent, totals.device);
  }
  std::vector<RangeTotals> flat;
  flatten({}, flat);
  return flat;
}

}  // namespace warpglass
