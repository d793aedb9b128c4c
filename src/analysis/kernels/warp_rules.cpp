#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/kernels/rules.hpp"

namespace warpglass {
namespace {

// Nsight Compute's rule of thumb is 24 threads of 32.
constexpr double kDivergentShare = 0.75;
// Under this use of its busiest pipe, a kernel spends only a part of its time on the divergent instructions.
constexpr double kIssueBoundPercent = 40;

// A shorter kernel's data can stay in L2, which looks like traffic that never reaches DRAM.
constexpr Duration kLongerThanL2 = std::chrono::microseconds{30};
constexpr double kLeastRefetch = 2.5;
constexpr double kLeastOverfetch = 1.6;
// Over all instructions. Coalesced 4-byte accesses take 4 sectors, and are one instruction in four or fewer.
constexpr double kManySectors = 1.5;
constexpr double kSomeSectors = 0.4;
constexpr double kStalledIssuePercent = 25;
constexpr double kIdleIssuePercent = 10;
// A 4-byte access wastes seven eighths of its sector, and scattered sectors also cost DRAM its open rows.
constexpr double kMostSectorWaste = 8;
constexpr double kScatterCost = 1.5;

struct Waste {
  double factor = 0;
  std::string evidence;
};

std::optional<Waste> waste_by_sectors(const Subject& subject, double sectors, double instructions, double dram_bytes) {
  const double for_each_instruction = sectors / instructions;
  const double asked = sectors * kSectorBytes / std::max(dram_bytes, 1.0);
  const double missed = asked * (1 - subject.rate(Rate::l1_hit).value_or(100) / 100);
  const bool is_stalled = subject.rate(Rate::issue_active).value_or(0) < kStalledIssuePercent;
  const std::string spread = fmt::format("it touches {:.1f} memory sectors for each instruction", for_each_instruction);

  // The rest of each sector is used later, by another warp or another turn of a loop, so it is fetched many times.
  if ((asked >= kLeastRefetch && for_each_instruction >= kManySectors && is_stalled) ||
      (missed >= kLeastRefetch && for_each_instruction >= kSomeSectors)) {
    const std::string times = asked < 100 ? fmt::format("{:.1f}", asked) : "over 100";
    return Waste{std::min(std::min(asked, kMostSectorWaste) * kScatterCost, subject.headroom({Rate::dram})),
                 fmt::format("{}, and asks for {} times the bytes that DRAM moves", spread, times)};
  }
  // Or it is never used. DRAM moves two sectors at a time, so only lone sectors make it move more than was asked for.
  if (asked <= 1 / kLeastOverfetch && for_each_instruction >= kManySectors / 2 && is_stalled) {
    return Waste{kMostSectorWaste,
                 fmt::format("{}, and DRAM moves {:.1f} times the bytes asked for", spread, 1 / asked)};
  }
  return std::nullopt;
}

// Most chips cannot sample sectors. There the sign is an SM full of warps that all wait on a DRAM that is far from
// busy.
std::optional<Waste> waste_by_stalls(const Subject& subject) {
  constexpr double kFullPercent = 40;
  constexpr double kBusySmPercent = 80;
  constexpr double kLeastDramPercent = 2;
  constexpr double kMostDramPercent = 30;
  constexpr double kLeastL2ForDram = 1.2;  // streaming through both uses L2 about 0.4 times as much
  const std::optional<Occupancy>& theoretical = subject.launches.occupancy;
  const double occupancy = subject.rate(Rate::occupancy).value_or(theoretical ? theoretical->share * 100 : 0);
  const double dram = subject.rate(Rate::dram).value_or(0);
  if (occupancy < kFullPercent || subject.rate(Rate::sm_active).value_or(0) < kBusySmPercent) return std::nullopt;
  if (subject.rate(Rate::issue_active).value_or(100) >= kIdleIssuePercent) return std::nullopt;
  if (dram < kLeastDramPercent || dram > kMostDramPercent) return std::nullopt;
  if (subject.rate(Rate::l2_throughput).value_or(100) < kLeastL2ForDram * dram) return std::nullopt;
  return Waste{std::min(kMostSectorWaste * kScatterCost, subject.headroom({Rate::dram})),
               "its SMs are full of warps that wait, though DRAM is far from busy. Sectors were not sampled, so "
               "contended atomics or bank conflicts could look the same"};
}

bool is_tuned(const KernelTraits& traits) { return traits.from_library && traits.is_tiled(); }

}  // namespace

std::optional<Diagnosis> uncoalesced_access(const Subject& subject) {
  const KernelTraits& traits = subject.kernel.traits;
  if (is_tuned(traits) || subject.launches.mean() < kLongerThanL2) return std::nullopt;
  if (subject.kernel.name.find("vectorized_") != std::string::npos) return std::nullopt;
  const std::optional<double> sectors = subject.rate(Rate::l1_sectors);
  const std::optional<double> instructions = subject.rate(Rate::warp_instructions);
  const std::optional<double> dram_bytes = subject.rate(Rate::dram_bytes);
  const std::optional<Waste> waste = sectors && instructions.value_or(0) > 0 && dram_bytes
                                         ? waste_by_sectors(subject, *sectors, *instructions, *dram_bytes)
                                         : waste_by_stalls(subject);
  if (!waste) return std::nullopt;
  const double gain = std::min(
      waste->factor, subject.headroom({Rate::issue_active, Rate::fp32_active, Rate::fp64_active, Rate::tensor_active}));
  if (gain < kLeastKernelGain) return std::nullopt;

  Diagnosis diagnosis{
      .cause = Cause::uncoalesced_access,
      .gain = gain,
      .fault = "has the threads of a warp read or write far-apart addresses",
      .evidence = {waste->evidence},
      .advice = traits.from_library
                    ? "Keep the tensor contiguous along the dimension that is walked: transpose or permute it once, "
                      "outside the loop, and sort the indices of a gather."
                    : "Make threadIdx.x step along the last index, so that neighbouring threads touch neighbouring "
                      "addresses. Use a structure of arrays, and transpose through a tile in shared memory."};
  subject.cite(diagnosis.evidence, {Rate::dram, Rate::issue_active, Rate::l1_hit});
  return diagnosis;
}

std::optional<Diagnosis> divergence(const Subject& subject) {
  const std::optional<double> active = subject.rate(Rate::threads_per_warp);
  if (!active || is_tuned(subject.kernel.traits)) return std::nullopt;
  // A block that ends within a warp leaves lanes empty with no branch at all.
  const double threads = subject.launches.shape ? threads_in_block(*subject.launches.shape) : 0;
  const double lanes = threads > 0 ? threads / std::ceil(threads / kWarpSize) : kWarpSize;
  if (*active >= kDivergentShare * lanes) return std::nullopt;

  const double busiest =
      std::max({subject.rate(Rate::issue_active).value_or(100), subject.rate(Rate::fp32_active).value_or(0),
                subject.rate(Rate::fp64_active).value_or(0)});
  const double sm_active = std::max(subject.rate(Rate::sm_active).value_or(100), 1.0) / 100;
  const double affected = std::min(1.0, busiest / sm_active / kIssueBoundPercent);
  const double gain = std::min(1 / (1 - affected + affected * std::max(*active, 1.0) / lanes),
                               subject.headroom({Rate::dram, Rate::tensor_active}));
  if (gain < kLeastKernelGain) return std::nullopt;

  Diagnosis diagnosis{
      .cause = Cause::divergence,
      .gain = gain,
      .fault = "branches within its warps, which then run each side in turn",
      .evidence = {fmt::format("{:.1f} of a warp's {:.0f} threads take part in an average instruction", *active,
                               lanes)},
      .advice =
          "Have the 32 threads of a warp take the same path: branch on threadIdx.x / 32, or sort the data by "
          "branch and by loop length first. Turn short branches into arithmetic."};
  subject.cite(diagnosis.evidence, {Rate::issue_active, Rate::dram});
  return diagnosis;
}

}  // namespace warpglass
