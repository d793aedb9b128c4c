#include "probe/probe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "base/units.hpp"

namespace warpglass::probe {
namespace {

// Long beside a launch, and short beside the watchdog of a card that drives a screen.
constexpr Duration kShortestRun = std::chrono::milliseconds{20};
constexpr double kLargestGrowth = 16;
constexpr std::size_t kRuns = 9;
// Turing's small chips run the tensor instructions on their ordinary units.
constexpr double kLeastTensorAdvantage = 1.25;

Result<Measurement> best_of(const Workloads& workloads) {
  if (!workloads) return workloads.error();
  Result<Measurement> best = Error{};
  for (const Workload& workload : *workloads) {
    auto measured = measure(workload);
    if (!best || (measured && measured->per_second > best->per_second)) best = std::move(measured);
  }
  return best;
}

bool is_chosen(const FoundDevice& device, const std::string& choice) {
  return device.id == choice || device.id.starts_with(choice + ":") || device.uuid == choice;
}

}  // namespace

Status check_count(double counted, double expected) {
  constexpr double kRounding = 1e-3;
  if (std::abs(counted - expected) <= kRounding * expected) return {};
  return Error{fmt::format("the kernel gave {} where {} is right", counted, expected)};
}

Result<std::size_t> uncached_bytes(std::size_t free_bytes, std::size_t cache_bytes, std::size_t wanted_bytes) {
  constexpr std::size_t kTimesTheCache = 4;
  constexpr std::size_t kSmallest = 64 << 20;
  const std::size_t least = std::max(kTimesTheCache * cache_bytes, kSmallest);
  if (free_bytes / 2 < least) {
    return Error{fmt::format("needs {} of free memory, and there is {}",
                             format_bytes(static_cast<std::int64_t>(2 * least)),
                             format_bytes(static_cast<std::int64_t>(free_bytes)))};
  }
  return std::clamp(wanted_bytes, least, free_bytes / 2);
}

void add_unseen(std::vector<FoundDevice>& devices, const std::vector<FoundDevice>& others) {
  const std::vector<FoundDevice> seen = devices;
  // Older drivers give OpenCL no UUID.
  std::copy_if(others.begin(), others.end(), std::back_inserter(devices), [&](const FoundDevice& other) {
    return std::none_of(seen.begin(), seen.end(), [&](const FoundDevice& device) {
      return device.uuid == other.uuid || (device.name == other.name && !other.uuid.starts_with("GPU-"));
    });
  });
}

Survey find_devices() {
  Survey survey;
  for (const FoundDevices& found : {find_cuda_devices(), find_opencl_devices()}) {
    found ? add_unseen(survey.devices, *found) : survey.missing.push_back(found.error());
  }
  survey.devices.push_back(find_cpu());
  return survey;
}

FoundDevices choose(const Survey& survey, std::span<const std::string> choices) {
  for (const std::string& choice : choices) {
    const auto matches = [&](const FoundDevice& device) { return is_chosen(device, choice); };
    if (std::any_of(survey.devices.begin(), survey.devices.end(), matches)) continue;
    Error error{"there is no device " + shell_quoted(choice)};
    for (const Error& missing : survey.missing) {
      const bool is_its_api = lowercased(missing.message).starts_with("no " + choice.substr(0, choice.find(':')) + " ");
      if (is_its_api) error.message = missing.message;
    }
    std::vector<std::string> known;
    known.reserve(survey.devices.size());
    for (const FoundDevice& device : survey.devices) known.push_back(fmt::format("{} ({})", device.id, device.name));
    error.fix = "choose from " + joined(known, ", ");
    return error;
  }
  std::vector<FoundDevice> chosen = survey.devices;
  std::erase_if(chosen, [&](const FoundDevice& device) {
    const auto matches = [&](const std::string& choice) { return is_chosen(device, choice); };
    return !choices.empty() && std::none_of(choices.begin(), choices.end(), matches);
  });
  return chosen;
}

Result<Measurement> measure(const Workload& workload) {
  // The first run pays for compiling and for mapping pages.
  if (const auto first = workload.run(1); !first) return first.error();
  std::int64_t rounds = 1;
  std::vector<double> rates;
  while (rates.size() < kRuns) {
    const auto time = workload.run(rounds);
    if (!time) return time.error();
    if (*time < kShortestRun && rounds < workload.most_rounds) {
      constexpr double kMargin = 1.25;
      const double growth = std::min(kMargin * fraction(kShortestRun, std::max(*time, Duration{1})), kLargestGrowth);
      rounds =
          std::min(static_cast<std::int64_t>(std::ceil(static_cast<double>(rounds) * growth)), workload.most_rounds);
      rates.clear();
    } else if (time->count() <= 0) {
      return Error{"the device's clock did not advance"};
    } else {
      rates.push_back(workload.units_per_round * static_cast<double>(rounds) / seconds(*time));
    }
  }
  std::sort(rates.begin(), rates.end());
  return Measurement{rates.back(), 1 - rates[kRuns / 2] / rates.back(), workload.method};
}

Ceilings DeviceResult::ceilings() const {
  Ceilings found;
  for (const CeilingInfo& info : kCeilings) {
    const auto& measured = (*this)[info.ceiling];
    if (measured)
      found.*info.field =
          std::llround(info.unit.empty() ? std::nano::den / measured->per_second : measured->per_second);
  }
  return found;
}

DeviceResult probe_device(const FoundDevice& device) {
  const auto bench = device.open();
  DeviceResult result{device, std::vector<Result<Measurement>>(kCeilings.size(), bench ? Error{} : bench.error())};
  if (!bench) return result;
  const auto take = [&](Ceiling ceiling) -> Result<Measurement>& {
    return result.measurements[index_of(ceiling)] = best_of((*bench)->prepare(ceiling));
  };
  // A kernel's fault spoils all later calls, so the plainest work goes first.
  for (const Ceiling ceiling : {Ceiling::upload, Ceiling::download, Ceiling::launch, Ceiling::memory}) take(ceiling);
  const auto& fp32 = take(Ceiling::fp32);
  auto& tensor = take(Ceiling::tensor);
  if (tensor && fp32 && tensor->per_second < kLeastTensorAdvantage * fp32->per_second) {
    tensor = Error{"it has no tensor cores: their instructions ran no faster than FP32"};
  }
  return result;
}

}  // namespace warpglass::probe
