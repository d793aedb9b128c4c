#include "analysis/kernels/kernel_findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/kernels/rules.hpp"
#include "base/numbers.hpp"
#include "base/units.hpp"

namespace warpglass {
namespace {

// Between these shares of busy time, the device goes from waiting on the host to being the limit.
constexpr double kHostLimitedBusy = 0.75;
constexpr double kDeviceLimitedBusy = 0.92;
constexpr double kMostSavedShare = 0.995;
constexpr double kSavedByHalfPrecision = 0.3;  // half the traffic, less the casts

// All the kernels that have one cause.
struct Culprits {
  Duration time{};
  Duration saving{};
  std::vector<const Kernel*> kernels;
  // The launches with the most to gain.
  Duration lead_saving{};
  const Kernel* lead = nullptr;
  const Launches* lead_launches = nullptr;
  Diagnosis diagnosis;
};

// When a model's products go to 16 bits, so do the tensors between them.
Duration saving_between_products(const DeviceKernels& device, Duration fp32_product_time) {
  Duration tiled{};
  Duration between{};
  for (const Kernel& kernel : device.kernels) {
    if (!kernel.traits.from_library) continue;
    add_saturating(kernel.traits.is_tiled() ? tiled : between, kernel.durations.total);
  }
  return scaled(std::min(between, fp32_product_time),
                kSavedByHalfPrecision * std::min(fraction(fp32_product_time, tiled), 1.0));
}

std::map<Cause, Culprits> culprits_of(const DeviceKernels& device, bool repeats) {
  std::map<Cause, Culprits> by_cause;
  for (const Kernel& kernel : device.kernels) {
    for (const Launches& launches : kernel.launches) {
      std::optional<Diagnosis> diagnosis = diagnose({kernel, launches, device.device, repeats});
      const Duration saving = diagnosis ? saving_of(*diagnosis, launches) : Duration{};
      if (saving <= Duration{}) continue;
      Culprits& culprits = by_cause[diagnosis->cause];
      add_saturating(culprits.time, launches.total);
      add_saturating(culprits.saving, saving);
      if (culprits.kernels.empty() || culprits.kernels.back() != &kernel) culprits.kernels.push_back(&kernel);
      if (saving <= culprits.lead_saving) continue;
      culprits.lead_saving = saving;
      culprits.lead = &kernel;
      culprits.lead_launches = &launches;
      culprits.diagnosis = std::move(*diagnosis);
    }
  }
  if (const auto found = by_cause.find(Cause::tensor_cores_unused); found != by_cause.end()) {
    add_saturating(found->second.saving, saving_between_products(device, found->second.time));
  }
  return by_cause;
}

// Device time that is saved shortens the step only while the device is the limit, or the host waits for it.
double speedup_from(double saved_share, const SteadyTime& time, std::optional<Duration> host_wait) {
  const double busy = std::min(fraction(time.busy, time.wall), 1.0);
  const double saved = std::min(saved_share, busy);
  const double limiting = std::clamp((busy - kHostLimitedBusy) / (kDeviceLimitedBusy - kHostLimitedBusy), 0.0, 1.0);
  const double waited = host_wait ? fraction(*host_wait, time.wall) : saved * busy;
  return 1 / (1 - std::min({saved, std::max(waited, saved * limiting), kMostSavedShare}));
}

// The caller may have left some steps out of its times, so shares go by way of the busy time, which both sides know.
double share_of_wall(Duration part, const DeviceKernels& device, const SteadyTime& time) {
  return std::min(fraction(part, device.busy), 1.0) * std::min(fraction(time.busy, time.wall), 1.0);
}

std::string share_of_time(Duration part, const DeviceKernels& device, const SteadyTime& time) {
  return fmt::format("{:.0f}% of the time", 100 * share_of_wall(part, device, time));
}

Finding finding_of(Culprits culprits, const DeviceKernels& device, const SteadyTime& time) {
  Diagnosis& diagnosis = culprits.diagnosis;
  const Launches& launches = *culprits.lead_launches;
  const auto others = static_cast<std::int64_t>(culprits.kernels.size() - 1);
  const std::string who = others == 0 ? "It takes" : fmt::format("It and {} more like it take", others);
  diagnosis.evidence.push_back(fmt::format("{} of {} each, which could be about {} as fast",
                                           count_of(launches.count, "launch", "launches"),
                                           format_duration(launches.mean()), format_times(diagnosis.gain)));
  return {.cause = diagnosis.cause,
          .summary = fmt::format("The kernel {} {}. {} {}.", short_kernel_name(culprits.lead->name), diagnosis.fault,
                                 who, share_of_time(culprits.time, device, time)),
          .evidence = std::move(diagnosis.evidence),
          .advice = std::move(diagnosis.advice),
          .example = launches.longest,
          .kernel = culprits.lead->name};
}

Finding unfused_elementwise(const DeviceKernels& device, const SteadyTime& time) {
  const ElementwiseChains& chains = device.chains;
  Finding finding{
      .cause = Cause::unfused_elementwise,
      .summary = fmt::format("Chains of elementwise kernels take {}, and each kernel of a chain reads and writes its "
                             "whole tensor again.",
                             share_of_time(chains.time, device, time)),
      .evidence = {fmt::format("{} with {} kernels in all", count_of(chains.count, "chain", "chains"),
                               format_count(chains.kernels)),
                   fmt::format("one chain of {} kernels takes {}; fused, it would take about {}", chains.best_kernels,
                               format_duration(chains.best_time),
                               format_duration(chains.best_time - chains.best_saving))},
      .advice =
          "Fuse them: put the function under torch.compile or cupy.fuse, or call the built-in operator where "
          "there is one, such as F.gelu, F.layer_norm, F.softmax or an optimizer with fused=True.",
      .example = chains.best};
  const auto first = std::find_if(device.kernels.begin(), device.kernels.end(),
                                  [](const Kernel& kernel) { return kernel.traits.kind == KernelKind::elementwise; });
  if (first != device.kernels.end()) finding.kernel = first->name;
  if (const auto dram = first == device.kernels.end() ? std::nullopt : first->counters.value(Rate::dram)) {
    finding.evidence.push_back(fmt::format("the costliest elementwise kernel uses {:.0f}% of DRAM bandwidth", *dram));
  }
  return finding;
}

}  // namespace

std::vector<Finding> kernel_findings(const KernelFacts& facts, const SteadyTime& time) {
  const DeviceKernels* const device = facts.steady_on(time.device);
  if (device == nullptr || time.wall <= Duration{}) return {};
  std::vector<Finding> findings;
  const auto weigh = [&](Finding finding, Duration saving) {
    finding.speedup = speedup_from(share_of_wall(saving, *device, time), time, facts.host_wait);
    finding.device = time.device;
    if (*finding.speedup >= kLeastSpeedup) findings.push_back(std::move(finding));
  };
  for (const auto& entry : culprits_of(*device, facts.repeats))
    weigh(finding_of(entry.second, *device, time), entry.second.saving);
  weigh(unfused_elementwise(*device, time), device->chains.saving);
  std::stable_sort(findings.begin(), findings.end(),
                   [](const Finding& a, const Finding& b) { return a.speedup > b.speedup; });
  return findings;
}

UncheckedCauses unchecked_kernel_causes(const KernelFacts& facts, DeviceId device) {
  const DeviceKernels* const steady = facts.steady_on(device);
  if (steady == nullptr) return {};
  const auto some_kernel_has = [&](Rate rate) {
    return std::any_of(steady->kernels.begin(), steady->kernels.end(),
                       [&](const Kernel& kernel) { return kernel.counters[rate].has_value(); });
  };
  UncheckedCauses unchecked;
  if (!some_kernel_has(Rate::issue_active) || !some_kernel_has(Rate::dram)) {
    unchecked.causes.push_back(Cause::uncoalesced_access);
  }
  if (!some_kernel_has(Rate::threads_per_warp)) unchecked.causes.push_back(Cause::divergence);
  if (unchecked.causes.empty()) return unchecked;
  unchecked.why = steady->kernels.front().counters.absent.empty() ? "instructions were not among the sampled counters"
                  : steady->counters_absent.empty()               ? "the counter samples cannot tell the kernels apart"
                                                                  : steady->counters_absent;
  return unchecked;
}

}  // namespace warpglass
