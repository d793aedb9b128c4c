#include "engine/debug/program_facts.hpp"

#include "base/numbers.hpp"
#include "model/training.hpp"

namespace warpglass::debug {

void ProgramFacts::add_kernel(const Span& kernel) {
  step_estimate.add_kernel(kernel.name);
  kernels.push_back(kernel);
  if (kernels.size() > kRecentKernels) kernels.pop_front();
}

// A free of what was allocated before the recording began counts for nothing.
void ProgramFacts::add(const Allocation& allocation) {
  constexpr std::size_t kMostBlocks = 1 << 20;
  Pool& pool = memory[{allocation.kind, allocation.device}];
  if (const auto block = pool.blocks.extract(allocation.address)) pool.bytes -= block.mapped();
  if (allocation.bytes <= 0 || pool.blocks.size() >= kMostBlocks) return;
  pool.blocks[allocation.address] = allocation.bytes;
  add_saturating(pool.bytes, allocation.bytes);
  pool.peak_bytes = std::max(pool.peak_bytes, pool.bytes);
}

void ProgramFacts::add(const Catalog& catalog, const Sample& sample) {
  values[std::string(kNonFiniteSeries)] = 0;
  for (const SeriesValue& reading : sample.values) values[catalog.series[reading.series].name] = reading.value;
}

std::optional<double> ProgramFacts::value(std::string_view name) const {
  const auto found = values.find(name);
  return found == values.end() ? std::nullopt : std::optional{found->second};
}

std::int64_t ProgramFacts::device_bytes() const {
  std::int64_t bytes = 0;
  for (const auto& [place, pool] : memory) {
    if (is_set(place.second)) add_saturating(bytes, pool.bytes);
  }
  return bytes;
}

}  // namespace warpglass::debug
