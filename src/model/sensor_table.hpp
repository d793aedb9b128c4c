#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "model/definitions.hpp"

namespace warpglass {

// The built-in series. Recordings store their names, so the order here is free.
enum class Sensor : std::uint8_t {
  sm_active,
  tensor_active,
  warp_occupancy,
  issue_active,
  fp32_active,
  fp64_active,
  dram_read_bytes,
  dram_write_bytes,
  dram_read,
  dram_write,
  pcie_read_bytes,
  pcie_write_bytes,
  engine_active,
  sm_clock_hz,
  l1_hit,
  l2_hit,
  sm_active_min,
  sm_active_max,
  thread_instructions,
  warp_instructions,
  l2_throughput,
  l1_sectors,
  dram,
  busy,
  memory_busy,
  power,
  power_limit,
  energy,
  temperature,
  sm_clock,
  memory_clock,
  memory_used,
  throttle_reasons,
  cpu,
};

struct SensorInfo {
  Sensor sensor;
  std::string_view name;
  std::string_view unit;
  SeriesKind kind;
  std::string_view label;
};

// clang-format off
inline constexpr auto kSensors = std::to_array<SensorInfo>({
    {Sensor::sm_active,           "sm_active_pct",       "%",   SeriesKind::gauge,      "SMs active"},
    {Sensor::tensor_active,       "tensor_active_pct",   "%",   SeriesKind::gauge,      "Tensor cores active"},
    {Sensor::warp_occupancy,      "warp_occupancy_pct",  "%",   SeriesKind::gauge,      "Achieved occupancy"},
    {Sensor::issue_active,        "issue_active_pct",    "%",   SeriesKind::gauge,      "Issue slots used"},
    {Sensor::fp32_active,         "fp32_active_pct",     "%",   SeriesKind::gauge,      "FP32 pipe active"},
    {Sensor::fp64_active,         "fp64_active_pct",     "%",   SeriesKind::gauge,      "FP64 pipe active"},
    {Sensor::dram_read_bytes,     "dram_read_bytes",     "B",   SeriesKind::amount,     "DRAM reads"},
    {Sensor::dram_write_bytes,    "dram_write_bytes",    "B",   SeriesKind::amount,     "DRAM writes"},
    {Sensor::dram_read,           "dram_read_pct",       "%",   SeriesKind::gauge,      "DRAM reads, of peak"},
    {Sensor::dram_write,          "dram_write_pct",      "%",   SeriesKind::gauge,      "DRAM writes, of peak"},
    {Sensor::pcie_read_bytes,     "pcie_read_bytes",     "B",   SeriesKind::amount,     "PCIe reads"},
    {Sensor::pcie_write_bytes,    "pcie_write_bytes",    "B",   SeriesKind::amount,     "PCIe writes"},
    {Sensor::engine_active,       "engine_active_pct",   "%",   SeriesKind::gauge,      "Compute engine active"},
    {Sensor::sm_clock_hz,         "sm_clock_hz",         "Hz",  SeriesKind::gauge,      "SM clock, counted"},
    {Sensor::l1_hit,              "l1_hit_pct",          "%",   SeriesKind::gauge,      "L1 hit rate"},
    {Sensor::l2_hit,              "l2_hit_pct",          "%",   SeriesKind::gauge,      "L2 hit rate"},
    {Sensor::sm_active_min,       "sm_active_min_pct",   "%",   SeriesKind::gauge,      "Least active SM"},
    {Sensor::sm_active_max,       "sm_active_max_pct",   "%",   SeriesKind::gauge,      "Most active SM"},
    {Sensor::thread_instructions, "thread_instructions", "",    SeriesKind::amount,     "Thread instructions"},
    {Sensor::warp_instructions,   "warp_instructions",   "",    SeriesKind::amount,     "Warp instructions"},
    {Sensor::l2_throughput,       "l2_throughput_pct",   "%",   SeriesKind::gauge,      "L2 traffic, of peak"},
    {Sensor::l1_sectors,          "l1_sectors",          "",    SeriesKind::amount,     "L1 sectors"},
    {Sensor::dram,                "dram_pct",            "%",   SeriesKind::gauge,      "DRAM traffic, of peak"},
    {Sensor::busy,                "busy_pct",            "%",   SeriesKind::gauge,      "Some kernel running"},
    {Sensor::memory_busy,         "memory_busy_pct",     "%",   SeriesKind::gauge,      "Memory busy"},
    {Sensor::power,               "power_watts",         "W",   SeriesKind::gauge,      "Power"},
    {Sensor::power_limit,         "power_limit_watts",   "W",   SeriesKind::gauge,      "Power limit"},
    {Sensor::energy,              "energy_joules",       "J",   SeriesKind::cumulative, "Energy"},
    {Sensor::temperature,         "temperature_celsius", "C",   SeriesKind::gauge,      "Temperature"},
    {Sensor::sm_clock,            "sm_clock_mhz",        "MHz", SeriesKind::gauge,      "SM clock"},
    {Sensor::memory_clock,        "memory_clock_mhz",    "MHz", SeriesKind::gauge,      "Memory clock"},
    {Sensor::memory_used,         "memory_used_bytes",   "B",   SeriesKind::gauge,      "Memory used"},
    {Sensor::throttle_reasons,    "throttle_reasons",    "",    SeriesKind::mask,       "Clocks held down by"},
    {Sensor::cpu,                 "cpu_pct",             "%",   SeriesKind::gauge,      "CPU use, of one core"},
});
// clang-format on

constexpr const SensorInfo& info_of(Sensor sensor) { return kSensors[static_cast<std::size_t>(sensor)]; }
std::optional<Sensor> sensor_named(std::string_view name);

// The bits of `throttle_reasons`, which are NVML's.
inline constexpr auto kThrottleReasons = std::to_array<std::string_view>(
    {"idle", "application clocks", "power cap", "hardware slowdown", "sync boost", "software thermal slowdown",
     "hardware thermal slowdown", "power brake", "display clocks"});

// One optional value for each built-in series.
class SensorValues {
 public:
  std::optional<double>& operator[](Sensor sensor) { return values_[static_cast<std::size_t>(sensor)]; }
  const std::optional<double>& operator[](Sensor sensor) const { return values_[static_cast<std::size_t>(sensor)]; }

 private:
  std::array<std::optional<double>, kSensors.size()> values_;
};

// Whether hardware can have counted this. About one counter sample in 500 is torn: its counters cover different times.
bool is_possible(const SensorValues& values);

}  // namespace warpglass
