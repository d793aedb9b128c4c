#pragma once

#include <memory>
#include <span>
#include <vector>

#include "model/sensor_table.hpp"
#include "sensors/counters/cupti.hpp"

namespace warpglass {

struct Chip {
  std::string name;                        // "GH100"
  std::vector<std::uint8_t> availability;  // which of its counters this card has; empty for all
};

// Metrics that one chip can count together. It uses only CUPTI's host API, which must outlive it.
class MetricSet {
 public:
  // For each sensor in turn, takes the first of its candidates that the card has and that still fits in one pass.
  // `only` narrows the sensors down.
  static Result<MetricSet> select(const cupti::Api& api, const Chip& chip, std::span<const Sensor> only = {});

  std::span<const char* const> names() const { return name_pointers_; }
  std::span<const Sensor> missing() const { return missing_; }
  // Tells the hardware what to count.
  std::span<const std::uint8_t> config() const { return config_; }
  // Rounded to four digits. A ratio of nothing, such as the hit rate of an idle cache, is left out.
  Result<SensorValues> evaluate(std::span<const std::uint8_t> image, std::size_t sample) const;

 private:
  struct DestroyHost {
    const cupti::Api* api;
    void operator()(cupti::Host host) const { static_cast<void>(api->destroy_host({.host = host})); }
  };
  using OwnedHost = std::unique_ptr<cupti::OpaqueHost, DestroyHost>;

  MetricSet(const cupti::Api& api, OwnedHost host) : api_(&api), host_(std::move(host)) {}
  static Result<OwnedHost> create_host(const cupti::Api& api, const Chip& chip);
  bool try_adding(const Chip& chip, Sensor sensor, const std::string& name);

  const cupti::Api* api_;
  OwnedHost host_;
  std::vector<Sensor> sensors_;
  std::vector<std::string> names_;
  std::vector<const char*> name_pointers_;
  std::vector<Sensor> missing_;
  std::vector<std::uint8_t> config_;
};

}  // namespace warpglass
