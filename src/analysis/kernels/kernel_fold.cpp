#include "analysis/kernels/kernel_fold.hpp"

#include <algorithm>

#include "analysis/kernels/attribution.hpp"
#include "analysis/kernels/chains.hpp"
#include "analysis/kernels/kernel_tally.hpp"
#include "analysis/kernels/operator_work.hpp"
#include "analysis/kernels/roofline.hpp"
#include "analysis/vocabulary.hpp"

namespace warpglass {
namespace {

// Dependent launches overlap within a stream by microseconds. Some ROCm versions report ends that are seconds late.
constexpr Duration kLongestOverlap = std::chrono::milliseconds{100};

struct Stream {
  std::optional<KernelRun> latest;  // held until the next kernel confirms its length
  ChainFinder chain;
};

struct DeviceState {
  KernelTally steady{true};
  ElementwiseChains chains;
  Duration busy{};  // in the steady range
  Time busy_until = TimeRange{}.start;
  std::unique_ptr<Attribution> attribution;  // only for a device that has samples
  // Of the kernels so far, the one that ends last, and until when another one overlaps it.
  TrackId leader{};
  Time covered_until = TimeRange{}.start;
  Time shared_until = TimeRange{}.start;
};

}  // namespace

struct KernelFold::State {
  const Catalog& catalog;
  TimeRange steady;
  KernelTally whole{false};  // gets the steady launches only at the end
  std::vector<DeviceState> devices{catalog.devices.id_limit()};
  std::vector<Stream> streams{catalog.tracks.id_limit()};
  std::vector<std::optional<Sensor>> sensors;  // by series
  OperatorWork operators{catalog};
  Vocabulary words{catalog};
  std::vector<std::optional<KernelKind>> kinds{catalog.names.id_limit()};
  std::optional<Duration> host_wait;
  Time host_waits_until = steady.start;

  DeviceState& device_of(TrackId track) { return devices[index_of(catalog.tracks[track].device)]; }

  KernelKind kind_of(NameId name) {
    std::optional<KernelKind>& kind = kinds[index_of(name)];
    if (!kind) kind = traits_of_kernel(catalog.text(name)).kind;
    return *kind;
  }

  void tally_latest(Stream& stream) {
    if (!stream.latest) return;
    const KernelRun run = *std::exchange(stream.latest, std::nullopt);
    if (!holds(steady, run.start)) return whole.add(run);
    DeviceState& device = devices[index_of(run.device)];
    device.steady.add(run);
    if (const KernelKind kind = kind_of(run.name); kind == KernelKind::elementwise || kind == KernelKind::reduction) {
      stream.chain.add(run, device.chains);
    } else if (kind != KernelKind::rearrangement) {
      stream.chain.end(device.chains);
    }
  }

  void cut_overrun(KernelRun& run, Time next_start, DeviceState& device) const {
    const Duration overlap = run.start + run.duration - next_start;
    if (overlap <= kLongestOverlap) return;
    run.cut = overlap;
    run.duration -= overlap;
    run.exposed = std::min(run.exposed, run.duration);
    run.alone = std::min(run.alone, run.duration);
    device.covered_until = next_start;
    if (device.busy_until > next_start && holds(steady, run.start)) device.busy -= device.busy_until - next_start;
    device.busy_until = std::min(device.busy_until, next_start);
  }

  // Returns the part of the span that no earlier kernel covers, and takes the rest from the leader's time alone.
  Duration cover(const Span& span, DeviceState& device) {
    const Time shared_end = std::clamp(device.covered_until, span.start, span.end());
    if (std::optional<KernelRun>& leader = streams[index_of(device.leader)].latest; leader && shared_end > span.start) {
      const Duration newly_shared = shared_end - std::clamp(device.shared_until, span.start, shared_end);
      leader->alone -= std::min(leader->alone, newly_shared);
      device.shared_until = std::max(device.shared_until, shared_end);
    }
    if (span.end() > device.covered_until) {
      device.leader = span.track;
      device.covered_until = span.end();
    }
    return span.end() - shared_end;
  }

  void add_kernel(const Span& span) {
    DeviceState& device = device_of(span.track);
    Stream& stream = streams[index_of(span.track)];
    if (stream.latest) cut_overrun(*stream.latest, span.start, device);
    const KernelKind kind = kind_of(span.name);
    // Communication runs beside compute without taking its place.
    const Duration exposed = kind == KernelKind::communication ? Duration{} : cover(span, device);
    tally_latest(stream);
    stream.latest = KernelRun{.start = span.start,
                              .duration = span.duration,
                              .exposed = exposed,
                              .alone = exposed,
                              .device = catalog.tracks[span.track].device,
                              .name = span.name,
                              .shape = span.shape};
    if (kind == KernelKind::matrix_product) operators.add_product_kernel(span);
  }

  void add_work(const Span& span) {
    DeviceState& device = device_of(span.track);
    if (holds(steady, span.start)) device.busy += span.end() - std::clamp(device.busy_until, span.start, span.end());
    device.busy_until = std::max(device.busy_until, span.end());
    if (device.attribution) device.attribution->add(span);
  }

  // A copy ends a chain: the host may be reading its result.
  void add_copy(const Span& span) {
    Stream& stream = streams[index_of(span.track)];
    if (stream.latest && stream.latest->start + stream.latest->duration > span.start) return;
    tally_latest(stream);
    stream.chain.end(device_of(span.track).chains);
  }

  void add_call(const Span& span) {
    operators.add_call(span);
    if (!host_wait) host_wait = Duration{};
    const CallRole role = words.role_of(span);
    if (role != CallRole::wait && role != CallRole::copy && role != CallRole::free) return;
    const Time end = std::min(span.end(), steady.end);
    if (end <= std::max(span.start, host_waits_until)) return;
    *host_wait += end - std::max(span.start, host_waits_until);
    host_waits_until = end;
  }
};

KernelFold::KernelFold(const Catalog& catalog, TimeRange steady)
    : state_(std::make_unique<State>(State{.catalog = catalog, .steady = steady})) {
  state_->sensors.resize(catalog.series.id_limit());
  for (const Series& series : catalog.series) {
    const std::optional<Sensor> sensor = sensor_named(series.name);
    state_->sensors[index_of(catalog.series.id_of(series))] = sensor;
    const DeviceId device = catalog.sources[series.source].device;
    std::unique_ptr<Attribution>& attribution = state_->devices[index_of(device)].attribution;
    if (sensor && is_set(device) && !attribution) attribution = std::make_unique<Attribution>(catalog, device, steady);
  }
}

KernelFold::KernelFold(KernelFold&&) noexcept = default;
KernelFold::~KernelFold() = default;

void KernelFold::add(const Span& span) {
  State& state = *state_;
  if (span.kind == SpanKind::kernel) state.add_kernel(span);
  if (span.kind == SpanKind::copy) state.add_copy(span);
  if (span.kind == SpanKind::call) state.add_call(span);
  if (span.kind == SpanKind::op) state.operators.add_op(span);
  if (is_device_work(span.kind)) state.add_work(span);
}

void KernelFold::add(const Sample& sample) {
  const Source& source = state_->catalog.sources[sample.source];
  const auto& attribution = state_->devices[index_of(source.device)].attribution;
  if (!attribution) return;
  SensorValues values;
  for (const SeriesValue& value : sample.values) {
    if (const std::optional<Sensor> sensor = state_->sensors[index_of(value.series)]) values[*sensor] = value.value;
  }
  if (source.kind == SourceKind::counters) attribution->add_counters({sample.start, sample.end()}, values);
  if (values[Sensor::power]) attribution->add_power(sample.start, *values[Sensor::power]);
}

KernelFacts KernelFold::finish() {
  State& state = *state_;
  const Catalog& catalog = state.catalog;
  for (std::size_t track = 0; track < state.streams.size(); ++track) {
    state.tally_latest(state.streams[track]);
    state.streams[track].chain.end(state.device_of(static_cast<TrackId>(track)).chains);
  }

  KernelFacts facts{.repeats = state.steady != TimeRange{}, .host_wait = state.host_wait};
  std::vector<DeviceCounters> counters;
  for (std::size_t index = 0; index < state.devices.size(); ++index) {
    const auto id = static_cast<DeviceId>(index);
    const auto& attribution = state.devices[index].attribution;
    counters.push_back(attribution ? attribution->finish() : Attribution{catalog, id, state.steady}.finish());
    facts.devices.push_back(catalog.devices[id]);
    facts.peaks.push_back(peaks_of(catalog.devices[id], counters.back().sm_clock_hz));
  }
  const auto complete = [&](NameId name, Kernel& kernel) {
    kernel.counters = counters[index_of(kernel.device)].of(name);
    kernel.work = state.operators.work_of(name);
    kernel.roofline = roofline_of(kernel, facts.peaks[index_of(kernel.device)]);
  };

  for (const DeviceState& device : state.devices) state.whole.add(device.steady);
  facts.table = state.whole.kernels(catalog, complete);
  for (std::size_t index = 0; index < state.devices.size(); ++index) {
    const DeviceState& device = state.devices[index];
    if (device.steady.empty()) continue;
    facts.steady.push_back({.id = static_cast<DeviceId>(index),
                            .device = catalog.devices[static_cast<DeviceId>(index)],
                            .kernels = device.steady.kernels(catalog, complete),
                            .chains = device.chains,
                            .busy = device.busy,
                            .counters_absent = counters[index].absent});
  }
  return facts;
}

}  // namespace warpglass
