#pragma once

#include <map>
#include <memory>
#include <set>

#include "analysis/coverage.hpp"
#include "analysis/totals/time_account.hpp"

namespace warpglass {

struct DeviceTotals {
  DeviceId id{};
  Device device;
  std::string host;
  std::optional<std::int64_t> rank;  // the lowest that used it
  std::int64_t kernels = 0;
  std::int64_t launches = 0;  // of those kernels: a graph launch is one
  std::int64_t copies = 0;
  std::int64_t sets = 0;
  std::optional<TimeRange> extent;  // empty when it did no work
  TimeAccount time;
  DeviceCoverage coverage;
  Duration untraced_after{};    // from its last work to the end of the run
  std::int64_t early_work = 0;  // stamped before its tracer came on
  bool incomplete = false;      // work is known to be missing, so no time counts as idle
  std::set<TrackId> launching_threads;

  std::int64_t operations() const { return kernels + copies + sets; }
  // Of the extent, with or without work.
  Duration untraced() const { return extent ? coverage.blind.within(*extent) : Duration{}; }
  // Of the run from its first work onwards.
  double traced_share() const;
  // Estimates for all that time, had the tracer been on throughout.
  std::int64_t scaled_kernels() const;
  Duration scaled_busy() const;
};

// `serve` samples it beside the GPUs.
inline bool is_host_processor(const Device& device) { return device.uuid == "CPU"; }

// "GPU 0", with its rank where it has one.
std::string label_of(const DeviceTotals& device);
std::set<ProcessId> launching_processes(const DeviceTotals& device, const Catalog& catalog);

class DeviceFold {
 public:
  // Time is cut to the window.
  DeviceFold(const Vocabulary& words, TimeRange window);

  // Takes device work, and the thread that launched it where that is known.
  void add(const Span& work, TrackId launcher);
  // The devices that did work; failing those, the ones in `sampled`.
  std::vector<DeviceTotals> finish(const std::set<DeviceId>& sampled);

 private:
  struct Tally {
    DeviceTotals totals;
    TimeSweep sweep;
    TrackId last_launcher{};
    Link last_link{};
  };

  Tally& tally_of(DeviceId device);

  const Vocabulary& words_;
  TimeRange window_;
  std::vector<std::unique_ptr<Tally>> tallies_;  // by device
};

}  // namespace warpglass
