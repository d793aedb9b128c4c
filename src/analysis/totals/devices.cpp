#include "analysis/totals/devices.hpp"

#include <fmt/core.h>

#include <tuple>

#include "analysis/kernels/distribution.hpp"

namespace warpglass {
namespace {

std::optional<std::int64_t> lowest_rank_on(const Catalog& catalog, const DeviceTotals& totals) {
  std::optional<std::int64_t> lowest;
  for (const Track& track : catalog.tracks) {
    const auto& rank = catalog.processes[track.process].rank;
    const bool uses_it = track.device == totals.id || totals.launching_threads.contains(catalog.tracks.id_of(track));
    if (rank && uses_it) lowest = std::min(lowest.value_or(*rank), *rank);
  }
  return lowest;
}

}  // namespace

double DeviceTotals::traced_share() const {
  return 1 - fraction(untraced() + untraced_after, time.span() + untraced_after);
}

std::int64_t DeviceTotals::scaled_kernels() const { return scaled(Duration{kernels}, 1 / traced_share()).count(); }

Duration DeviceTotals::scaled_busy() const { return scaled(time.busy(), 1 / traced_share()); }

std::string label_of(const DeviceTotals& device) {
  if (is_host_processor(device.device)) return "CPU";
  if (device.rank) return fmt::format("GPU {} (rank {})", device.device.index, *device.rank);
  return fmt::format("GPU {}", device.device.index);
}

std::set<ProcessId> launching_processes(const DeviceTotals& device, const Catalog& catalog) {
  std::set<ProcessId> processes;
  for (const TrackId thread : device.launching_threads) processes.insert(catalog.tracks[thread].process);
  return processes;
}

DeviceFold::DeviceFold(const Vocabulary& words, TimeRange window)
    : words_(words), window_(window), tallies_(words.catalog().devices.id_limit()) {}

DeviceFold::Tally& DeviceFold::tally_of(DeviceId device) {
  std::unique_ptr<Tally>& tally = tallies_[index_of(device)];
  if (!tally) {
    const Catalog& catalog = words_.catalog();
    const DeviceCoverage coverage = device_coverage(catalog, device);
    const Device& row = catalog.devices[device];
    tally = std::make_unique<Tally>(
        Tally{.totals = {.id = device, .device = row, .host = catalog.hosts[row.host].name, .coverage = coverage},
              .sweep = TimeSweep{coverage.blind}});
  }
  return *tally;
}

void DeviceFold::add(const Span& work, TrackId launcher) {
  Tally& tally = tally_of(words_.device_of(work));
  DeviceTotals& totals = tally.totals;
  ++(work.kind == SpanKind::kernel ? totals.kernels : work.kind == SpanKind::copy ? totals.copies : totals.sets);
  if (work.kind == SpanKind::kernel && (std::exchange(tally.last_link, work.link) != work.link || !is_set(work.link)))
    ++totals.launches;
  if (totals.coverage.start && work.start < *totals.coverage.start) ++totals.early_work;
  if (is_set(launcher) && std::exchange(tally.last_launcher, launcher) != launcher) {
    totals.launching_threads.insert(launcher);
  }
  tally.sweep.add(words_.work_of(work), {std::max(work.start, window_.start), std::min(work.end(), window_.end)});
}

std::vector<DeviceTotals> DeviceFold::finish(const std::set<DeviceId>& sampled) {
  if (std::all_of(tallies_.begin(), tallies_.end(), std::logical_not{})) {
    for (const DeviceId device : sampled) tally_of(device);
  }
  std::vector<DeviceTotals> devices;
  for (const std::unique_ptr<Tally>& tally : tallies_) {
    if (!tally) continue;
    DeviceTotals& totals = devices.emplace_back(std::move(tally->totals));
    totals.rank = lowest_rank_on(words_.catalog(), totals);
    totals.extent = tally->sweep.extent();
    if (totals.extent) totals.time = tally->sweep.advance_to(totals.extent->end);
  }
  std::stable_sort(devices.begin(), devices.end(), [](const DeviceTotals& a, const DeviceTotals& b) {
    return std::tie(a.rank, a.host, a.device.index) < std::tie(b.rank, b.host, b.device.index);
  });
  return devices;
}

}  // namespace warpglass
