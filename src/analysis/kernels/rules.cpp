#include "analysis/kernels/rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "base/text.hpp"

namespace warpglass {
namespace {

constexpr double kMainShapeShare = 0.7;
// Percent of peak. Refresh and turning between reads and writes keep DRAM lower than the pipes.
constexpr double kReachableMemory = 80;
constexpr double kReachablePipe = 90;
// Starting, filling and draining the device takes this long whatever the kernel does.
constexpr Duration kFixedKernelTime = std::chrono::microseconds{6};

}  // namespace

std::optional<double> Subject::rate(Rate which) const {
  if (fraction(launches.total, kernel.durations.total) < kMainShapeShare) return std::nullopt;
  return kernel.counters.value(which);
}

double Subject::headroom(std::initializer_list<Rate> units) const {
  double least = std::numeric_limits<double>::infinity();
  for (const Rate unit : units) {
    const double reachable = unit == Rate::dram || unit == Rate::l2_throughput ? kReachableMemory : kReachablePipe;
    if (const double used = rate(unit).value_or(0); used > 0) least = std::min(least, reachable / used);
  }
  return least;
}

void Subject::cite(std::vector<std::string>& evidence, std::initializer_list<Rate> rates) const {
  std::vector<std::string> parts;
  for (const Rate which : rates) {
    if (const auto percent = rate(which)) parts.push_back(fmt::format("{} {:.0f}%", label_of(which), *percent));
  }
  if (!parts.empty()) evidence.push_back("while it runs: " + joined(parts, ", "));
}

Duration saving_of(const Diagnosis& diagnosis, const Launches& launches) {
  const double changeable = std::max(0.0, 1 - fraction(kFixedKernelTime, launches.mean()));
  return scaled(diagnosis.fills_idle_sms ? launches.alone : launches.exposed, changeable * (1 - 1 / diagnosis.gain));
}

std::optional<Diagnosis> diagnose(const Subject& subject) {
  if (subject.kernel.traits.only_waits() || subject.kernel.overruns > 0) return std::nullopt;
  if (subject.launches.mean() <= kFixedKernelTime) return std::nullopt;
  std::optional<Diagnosis> best;
  for (const auto rule : {tensor_cores_unused, misaligned_gemm, small_grid, low_occupancy, uncoalesced_access,
                          divergence, unstable_kernel}) {
    std::optional<Diagnosis> found = rule(subject);
    if (found && (!best || saving_of(*found, subject.launches) > saving_of(*best, subject.launches)))
      best = std::move(found);
  }
  return best;
}

std::string_view label_of(Rate rate) {
  constexpr auto kLabels = std::to_array<std::string_view>(
      {"tensor cores", "DRAM bandwidth", "achieved occupancy", "threads in a warp", "SMs active", "issue slots",
       "FP32 pipe", "FP64 pipe", "L1 hit rate", "L2 hit rate", "L2 bandwidth", "DRAM traffic", "warp instructions",
       "L1 sectors", "power"});
  static_assert(kLabels.size() == kRateCount);
  return kLabels[static_cast<std::size_t>(rate)];
}

std::string format_times(double factor) { return fmt::format("{:.{}f} times", factor, factor < 9.95 ? 1 : 0); }

std::string format_sizes(const std::array<std::int64_t, 3>& sizes) {
  if (sizes[2] != 1) return fmt::format("{}x{}x{}", sizes[0], sizes[1], sizes[2]);
  return sizes[1] != 1 ? fmt::format("{}x{}", sizes[0], sizes[1]) : std::to_string(sizes[0]);
}

std::string format_product(const MatrixProduct& product) {
  const std::string one = fmt::format("{}x{} by {}x{}", product.m, product.k, product.k, product.n);
  return product.batch == 1 ? one : fmt::format("a batch of {}, each {}", product.batch, one);
}

}  // namespace warpglass
