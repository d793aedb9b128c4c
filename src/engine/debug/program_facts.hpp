#pragma once

#include <deque>

#include "engine/debug/idle_gaps.hpp"
#include "engine/debug/step_estimate.hpp"
#include "model/catalog.hpp"

namespace warpglass::debug {

// What is known of one program now: for rules to ask, and for a hold to show.
struct ProgramFacts {
  static constexpr std::size_t kRecentKernels = 16;

  struct Pool {
    std::int64_t bytes = 0;
    std::int64_t peak_bytes = 0;
    std::unordered_map<std::uint64_t, std::int64_t> blocks;  // by address
  };

  std::deque<Span> kernels;  // in order of arrival
  DeviceId device{};         // of its latest work
  std::map<std::pair<MemoryKind, DeviceId>, Pool> memory;
  std::map<std::string, double, std::less<>> values;
  std::map<TrackId, Event> stacks;  // each thread's latest sample
  IdleGaps gaps;
  StepEstimate step_estimate;
  std::optional<std::int64_t> estimated_step;

  void add_kernel(const Span& kernel);
  void add(const Allocation& allocation);
  void add(const Catalog& catalog, const Sample& sample);

  std::optional<double> value(std::string_view name) const;
  std::int64_t device_bytes() const;
};

}  // namespace warpglass::debug
