#pragma once

#include <optional>

#include "analysis/intervals.hpp"
#include "model/catalog.hpp"

namespace warpglass {

// What the tracers of one device could see.
struct DeviceCoverage {
  Intervals blind;            // off, losing records, or between two times of being on
  std::optional<Time> start;  // when the first came on
};

DeviceCoverage device_coverage(const Catalog& catalog, DeviceId device);

}  // namespace warpglass
