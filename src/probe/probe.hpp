#pragma once

#include <optional>
#include <span>

#include "probe/bench.hpp"

namespace warpglass::probe {

struct Survey {
  std::vector<FoundDevice> devices;
  std::vector<Error> missing;  // why CUDA or OpenCL gave none
};

// CUDA's devices, then OpenCL's, then the CPU. A card that both show is left to CUDA, which reaches its tensor cores.
Survey find_devices();
void add_unseen(std::vector<FoundDevice>& devices, const std::vector<FoundDevice>& others);
// A choice is an id, the part of ids before the colon, or a UUID. No choices means all.
FoundDevices choose(const Survey& survey, std::span<const std::string> choices);

struct Measurement {
  double per_second = 0;  // in the best run
  double spread = 0;      // how far the median run fell short of it, as a share
  std::string method;
};

// Grows the work until a run is long enough to time, which also warms the device up, and then takes the best of
// several.
Result<Measurement> measure(const Workload& workload);

struct DeviceResult {
  FoundDevice device;
  std::vector<Result<Measurement>> measurements;  // in the order of kCeilings

  const Result<Measurement>& operator[](Ceiling ceiling) const { return measurements[index_of(ceiling)]; }
  Ceilings ceilings() const;
};

DeviceResult probe_device(const FoundDevice& device);

}  // namespace warpglass::probe
