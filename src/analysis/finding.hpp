#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/enum_names.hpp"
#include "base/time.hpp"
#include "model/ids.hpp"

namespace warpglass {

enum class Cause : std::uint8_t {
  host_stall,
  periodic_stall,
  launch_bound,
  blocking_sync,
  pageable_copy,
  small_copies,
  allocator_churn,
  memory_growth,
  tensor_cores_unused,
  misaligned_gemm,
  unfused_elementwise,
  small_grid,
  low_occupancy,
  uncoalesced_access,
  divergence,
  exposed_communication,
  straggler,
  throttled,
  slow_start,
  no_overlap,
  page_migration,
  unstable_kernel,
  failed_call,
  hang,
  power_oscillation,
};
constexpr auto enum_names(Cause) {
  return std::array{"host-stall",          "periodic-stall",     "launch-bound",        "blocking-sync",
                    "pageable-copy",       "small-copies",       "allocator-churn",     "memory-growth",
                    "tensor-cores-unused", "misaligned-gemm",    "unfused-elementwise", "small-grid",
                    "low-occupancy",       "uncoalesced-access", "divergence",          "exposed-communication",
                    "straggler",           "throttled",          "slow-start",          "no-overlap",
                    "page-migration",      "unstable-kernel",    "failed-call",         "hang",
                    "power-oscillation"};
}

// A place in the user's code.
struct CodeLine {
  std::string file;
  std::int64_t line = 0;
  std::string function;
};

// A smaller gain is not worth a finding.
inline constexpr double kLeastSpeedup = 1.1;

struct Finding {
  Cause cause{};
  std::optional<double> speedup;  // of the whole step; empty for a risk or a failure
  std::string summary;
  std::vector<std::string> evidence;
  std::string advice;
  std::optional<CodeLine> where;
  DeviceId device{};
  std::optional<TimeRange> example;  // where the timeline shows it best
  std::string kernel;                // the full name of the one that is most to blame, if any is
};

}  // namespace warpglass
