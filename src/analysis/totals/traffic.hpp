#pragma once

// What the host asked of the device, and what it moved.

#include <unordered_map>

#include "analysis/kernels/distribution.hpp"
#include "analysis/vocabulary.hpp"

namespace warpglass {

struct CopyTotals {
  std::string name;
  CopyKind kind;
  std::int64_t count = 0;
  Duration total{};
  std::int64_t bytes = 0;
  Duration sized_time{};            // of those whose size is known
  std::int64_t doubtful_bytes = 0;  // of copies that repeat the one before them in a graph launch

  std::optional<double> bytes_per_second() const;
};

class CopyFold {
 public:
  explicit CopyFold(const Vocabulary& words) : words_(words) {}

  // Takes all device work.
  void add(const Span& work, bool from_graph);
  // Most time first.
  std::vector<CopyTotals> finish() const;

 private:
  const Vocabulary& words_;
  std::unordered_map<NameId, CopyTotals> totals_;
  std::unordered_map<TrackId, Span> latest_graph_copy_;  // while nothing else has followed it on its stream
};

struct CallTotals {
  std::string name;
  CallRole role{};
  DurationStatistics durations;
};

class CallFold {
 public:
  explicit CallFold(const Catalog& catalog) : catalog_(catalog) {}

  void add(const Span& call);
  // Most time first.
  std::vector<CallTotals> finish() const;

 private:
  const Catalog& catalog_;
  std::unordered_map<NameId, Distribution> durations_;
};

}  // namespace warpglass
