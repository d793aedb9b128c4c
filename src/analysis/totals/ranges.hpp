#pragma once

#include <map>
#include <unordered_map>

#include "analysis/kernels/distribution.hpp"
#include "model/catalog.hpp"
#include "model/timeline.hpp"

namespace warpglass {

// The ranges of one name within the same enclosing ones. Those that differ by a counter, "step 17", are one.
struct RangeTotals {
  std::string name;
  std::size_t depth = 0;
  std::int64_t count = 0;
  Duration total{};
  Duration self{};    // in no range within it
  Duration device{};  // of the work that was launched within it
  DurationStatistics times;
};

class RangeFold {
 public:
  enum class Node : std::uint32_t {};
  static constexpr std::size_t kMostNodes = 10'000;
  static constexpr std::size_t kMostDepth = 64;

  explicit RangeFold(const Catalog& catalog) : catalog_(catalog) {}

  // Takes the ranges of host threads.
  void add(const Span& range);
  Node enclosing(const Span& call);
  void add_device_time(Node node, Duration duration);

  // Each after its parent, and among siblings the first to start first.
  std::vector<RangeTotals> finish();
  // Ranges past the limits.
  std::int64_t left_out() const { return left_out_; }

 private:
  struct Branch {
    RangeTotals totals;
    Distribution durations;
    Node parent{};
    std::map<std::string, Node, std::less<>> children;
  };
  struct Open {
    Time end;
    Node node{};
  };

  Node child_of(Node parent, const std::string& name);
  Node innermost(TrackId thread, Time until);
  void flatten(Node node, std::vector<RangeTotals>& flat) const;

  const Catalog& catalog_;
  std::vector<Branch> branches_ = std::vector<Branch>(1);  // the first is the root
  std::unordered_map<TrackId, std::vector<Open>> open_;
  std::unordered_map<ProcessId, TrackId> latest_thread_;  // to open an outermost range
  std::int64_t left_out_ = 0;
};

// "ProfilerStep#12" is "ProfilerStep#N", and "batch 3 of 10" is "batch N of N". "conv1" and "layer_2" stay.
std::string without_counters(std::string_view name);

}  // namespace warpglass
