#pragma once

#include "analysis/diff/interval.hpp"
#include "analysis/diff/run_summary.hpp"

namespace warpglass {

struct ComparedSide {
  std::vector<std::string> files;
  std::string device;
  std::optional<std::int64_t> steps;  // in all its runs; empty when whole runs are compared
  double seconds = 0;                 // of a step or a run
};

// For each step, or each run.
struct SpendingChange {
  std::string name;
  Spending a;
  Spending b;

  double seconds() const { return b.seconds - a.seconds; }
};

// A side has a finding when at least half of its runs do.
struct FindingChange {
  std::optional<Finding> a;
  std::optional<Finding> b;
};

struct SlowdownGate {
  double limit = 0;  // as a share of A's time
  bool passed = true;
  bool over_limit = false;  // as measured, which may be noise
};

enum class Direction : std::uint8_t { unchanged, slower, faster };
constexpr auto enum_names(Direction) { return std::array{"unchanged", "slower", "faster"}; }

struct Comparison {
  ComparedSide a;
  ComparedSide b;
  bool by_step = false;
  double ratio = 1;  // B's time over A's
  std::optional<RatioInterval> interval;
  Direction direction{};
  // The largest change first.
  std::vector<SpendingChange> parts;
  std::vector<SpendingChange> idle;
  std::vector<SpendingChange> kernels;
  std::vector<FindingChange> findings;
  std::vector<std::string> notes;  // reasons for doubt
  std::optional<SlowdownGate> gate;
};

// Each side must have a run. With a limit, it refuses what a gate cannot judge: damaged runs, and different devices.
Result<Comparison> compare_runs(std::vector<RunSummary> a, std::vector<RunSummary> b, std::optional<double> limit);

}  // namespace warpglass
