#pragma once

#include <algorithm>

#include "analysis/kernels/kernel_fold.hpp"
#include "analysis/merged_rows.hpp"
#include "support/memory_recording.hpp"

namespace warpglass::test {

inline constexpr DeviceLimits kHopper{.sm_count = 132, .compute_major = 9};

inline LaunchShape launch_of(std::int64_t blocks, std::int64_t threads, std::int64_t registers = 32,
                             std::int64_t shared_bytes = 0) {
  return {.grid = {blocks, 1, 1}, .block = {threads, 1, 1}, .registers = registers, .shared_bytes = shared_bytes};
}

inline KernelFacts kernel_facts_of(const Reader& reader, TimeRange steady = {}) {
  KernelFold fold{reader.catalog(), steady};
  must(for_each_merged([&](const auto& row) { fold.add(row); }, reader.spans({}), reader.samples({})));
  return fold.finish();
}

inline const Kernel& kernel_named(const KernelFacts& facts, std::string_view name) {
  const auto found =
      std::find_if(facts.table.begin(), facts.table.end(), [&](const Kernel& kernel) { return kernel.name == name; });
  if (found == facts.table.end()) throw std::runtime_error("no kernel " + std::string{name});
  return *found;
}

// One device, whose kernels a test lays out by hand.
class KernelTimeline : public testing::Test {
 protected:
  Span kernel(std::string_view name, Time start, Duration duration, const LaunchShape& shape = launch_of(10'000, 256)) {
    return {.start = start,
            .duration = duration,
            .track = stream,
            .name = catalog.intern(name),
            .shape = catalog.intern(shape),
            .kind = SpanKind::kernel};
  }
  // After the one before.
  Span run(std::string_view name, Duration duration, const LaunchShape& shape = launch_of(10'000, 256)) {
    const Span span = kernel(name, clock, duration, shape);
    add(span);
    clock += duration;
    return span;
  }
  void add(const Span& span) { recording.sink().add(span); }
  KernelFacts facts(TimeRange steady = {}) { return kernel_facts_of(recording.read(), steady); }

  MemoryRecording recording;
  Catalog& catalog = recording.catalog();
  DeviceId device = catalog.devices.add({.name = "NVIDIA H100 80GB HBM3", .limits = kHopper});
  TrackId stream = catalog.tracks.add({.device = device});
  TrackId thread = catalog.tracks.add({});
  Time clock;
};

}  // namespace warpglass::test
