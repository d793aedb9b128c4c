#include "analysis/kernels/kernel_fold.hpp"

#include <algorithm>

#include "analysis/kernels/kernel_tally.hpp"

namespace warpglass {
namespace {

// Dependent launches overlap within a stream by microseconds. Some ROCm versions report ends that are seconds late.
constexpr Duration kLongestOverlap = std::chrono::milliseconds{100};

struct DeviceState {
  KernelTally steady;
  Time covered_until = TimeRange{}.start;
};

}  // namespace

struct KernelFold::State {
  const Catalog& catalog;
  TimeRange steady;
  KernelTally whole;
  std::vector<DeviceState> devices;
  // For each stream, the kernel whose length the next one will confirm.
  std::vector<std::optional<KernelRun>> latest;

  void tally(const KernelRun& run) {
    whole.add(run);
    if (run.start >= steady.start && run.start < steady.end) devices[index_of(run.device)].steady.add(run);
  }

  void add_kernel(const Span& span) {
    const DeviceId id = catalog.tracks[span.track].device;
    DeviceState& device = devices[index_of(id)];
    std::optional<KernelRun>& run = latest[index_of(span.track)];
    if (run) {
      if (const Duration overlap = run->start + run->duration - span.start; overlap > kLongestOverlap) {
        run->cut = overlap;
        run->duration -= overlap;
        run->exposed = std::min(run->exposed, run->duration);
        device.covered_until = span.start;
      }
      tally(*run);
    }
    run = KernelRun{.start = span.start,
                    .duration = span.duration,
                    .exposed = span.end() - std::clamp(device.covered_until, span.start, span.end()),
                    .device = id,
                    .name = span.name,
                    .shape = span.shape};
    device.covered_until = std::max(device.covered_until, span.end());
  }
};

KernelFold::KernelFold(const Catalog& catalog, TimeRange steady)
    : state_(std::make_unique<State>(State{.catalog = catalog, .steady = steady})) {
  state_->devices.resize(catalog.devices.id_limit());
  state_->latest.resize(catalog.tracks.id_limit());
}

KernelFold::KernelFold(KernelFold&&) noexcept = default;
KernelFold::~KernelFold() = default;

void KernelFold::add(const Span& span) {
  if (span.kind == SpanKind::kernel) state_->add_kernel(span);
}

void KernelFold::add(const Sample&) {}

KernelFacts KernelFold::finish() {
  State& state = *state_;
  for (std::optional<KernelRun>& run : state.latest) {
    if (run) state.tally(*std::exchange(run, std::nullopt));
  }
  const auto complete = [](NameId, Kernel&) {};
  KernelFacts facts{.table = state.whole.kernels(state.catalog, complete)};
  for (std::size_t index = 0; index < state.devices.size(); ++index) {
    if (state.devices[index].steady.empty()) continue;
    const auto id = static_cast<DeviceId>(index);
    facts.steady.push_back({.id = id,
                            .device = state.catalog.devices[id],
                            .kernels = state.devices[index].steady.kernels(state.catalog, complete)});
  }
  return facts;
}

}  // namespace warpglass
