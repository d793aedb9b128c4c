#include "sensors/counters/metric_set.hpp"

#include <algorithm>
#include <cmath>

#include "base/decimal.hpp"
#include "sensors/counters/metric_table.hpp"

namespace warpglass {
namespace {

// More than the counters are good for, and few enough to store in two bytes.
constexpr int kDigits = 4;

std::vector<const char*> pointers_to(const std::vector<std::string>& names) {
  std::vector<const char*> pointers(names.size());
  std::transform(names.begin(), names.end(), pointers.begin(), [](const std::string& name) { return name.c_str(); });
  return pointers;
}

std::optional<std::vector<std::uint8_t>> one_pass_config(const cupti::Api& api, cupti::Host host,
                                                         const std::vector<const char*>& names) {
  cupti::ConfigSize wanted{.host = host};
  if (!api.add_metrics({.host = host, .names = names.data(), .count = names.size()}) || !api.config_size(wanted)) {
    return std::nullopt;
  }
  std::vector<std::uint8_t> config(wanted.size);
  cupti::CountPasses counted{.size = config.size(), .config = config.data()};
  if (!api.get_config({.host = host, .size = config.size(), .config = config.data()}) || !api.count_passes(counted) ||
      counted.passes != 1) {
    return std::nullopt;
  }
  return config;
}

}  // namespace

Result<MetricSet> MetricSet::select(const cupti::Api& api, const Chip& chip, std::span<const Sensor> only) {
  auto host = create_host(api, chip);
  if (!host) return host.error().while_doing("looking up the chip " + chip.name);
  MetricSet set{api, std::move(*host)};
  for (const MetricCandidates& candidates : kMetricCandidates) {
    if (!only.empty() && std::find(only.begin(), only.end(), candidates.sensor) == only.end()) continue;
    const bool added =
        std::any_of(candidates.counters.begin(), candidates.counters.end(), [&](std::string_view counter) {
          return !counter.empty() &&
                 set.try_adding(chip, candidates.sensor, std::string(counter).append(candidates.rollup));
        });
    if (!added) set.missing_.push_back(candidates.sensor);
  }
  if (set.names_.empty()) return Error{"CUPTI offers none of the metrics that we know for the chip " + chip.name};
  set.name_pointers_ = pointers_to(set.names_);
  return set;
}

Result<MetricSet::OwnedHost> MetricSet::create_host(const cupti::Api& api, const Chip& chip) {
  cupti::CreateHost request{.chip = chip.name.c_str(),
                            .availability = chip.availability.empty() ? nullptr : chip.availability.data()};
  if (const Status created = api.create_host(request); !created) return created.error();
  return OwnedHost{request.host, DestroyHost{&api}};
}

// A host cannot give a metric back, so each trial takes a new one.
bool MetricSet::try_adding(const Chip& chip, Sensor sensor, const std::string& name) {
  auto host = create_host(*api_, chip);
  if (!host) return false;
  std::vector<const char*> trial = pointers_to(names_);
  trial.push_back(name.c_str());
  auto config = one_pass_config(*api_, host->get(), trial);
  if (!config) return false;
  host_ = std::move(*host);
  config_ = std::move(*config);
  sensors_.push_back(sensor);
  names_.push_back(name);
  return true;
}

Result<SensorValues> MetricSet::evaluate(std::span<const std::uint8_t> image, std::size_t sample) const {
  std::array<double, kMetricCandidates.size()> numbers{};
  const Status evaluated = api_->evaluate({.host = host_.get(),
                                           .image = image.data(),
                                           .size = image.size(),
                                           .sample = sample,
                                           .names = name_pointers_.data(),
                                           .count = name_pointers_.size(),
                                           .values = numbers.data()});
  if (!evaluated) return evaluated.error();
  SensorValues values;
  for (std::size_t at = 0; at < sensors_.size(); ++at) {
    if (std::isfinite(numbers[at])) values[sensors_[at]] = round_to_digits(numbers[at], kDigits);
  }
  return values;
}

}  // namespace warpglass
