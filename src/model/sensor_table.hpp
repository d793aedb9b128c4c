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
  encoder_busy,
  decoder_busy,
  power,
  power_limit,
  energy,
  voltage,
  temperature,
  hotspot_temperature,
  memory_temperature,
  temperature_limit,
  thermal_margin,
  fan_speed,
  fan,
  sm_clock,
  sm_clock_max,
  memory_clock,
  performance_state,
  memory_used,
  memory_free,
  memory_total,
  memory_reserved,
  host_memory_used,
  throttle_reasons,
  power_throttle_time,
  thermal_throttle_time,
  hardware_throttle_time,
  pcie_generation,
  pcie_generation_max,
  pcie_width,
  pcie_width_max,
  pcie_sent,
  pcie_received,
  pcie_replays,
  pcie_corrected,
  pcie_fatal,
  nvlinks_up,
  nvlinks,
  nvlink_sent,
  nvlink_received,
  nvlink_errors,
  ecc_corrected,
  ecc_uncorrected,
  rows_remapped_corrected,
  rows_remapped_uncorrected,
  remap_pending,
  remap_failed,
  retired_pages,
  sram_worn,
  recovery_action,
  load_average,
  cpu,
};

// What hardware can give. A reading outside it is discarded, not clamped.
struct SensorRange {
  double least = 0;
  double most = 0;

  constexpr bool holds(double value) const { return value >= least && value <= most; }
};

struct SensorInfo {
  Sensor sensor;
  std::string_view name;
  std::string_view unit;
  SeriesKind kind;
  SensorRange range;
  std::string_view label;
  std::string_view help;
};

namespace sensor_rows {

using enum SeriesKind;

inline constexpr SensorRange kPercent{0, 100};
inline constexpr SensorRange kFlag{0, 1};
inline constexpr SensorRange kCelsius{-60, 200};
inline constexpr SensorRange kWatts{0, 5000};
inline constexpr SensorRange kMegahertz{0, 50'000};
inline constexpr SensorRange kBytes{0, 1e14};
inline constexpr SensorRange kAnyAmount{0, 1e18};

// clang-format off
inline constexpr auto kSensors = std::to_array<SensorInfo>({
    {Sensor::sm_active, "sm_active_pct", "%", gauge, kPercent,
     "SMs active", "Share of time that an SM had a warp, averaged over SMs"},
    {Sensor::tensor_active, "tensor_active_pct", "%", gauge, kPercent,
     "Tensor cores active", "Share of cycles in which the tensor cores worked"},
    {Sensor::warp_occupancy, "warp_occupancy_pct", "%", gauge, kPercent,
     "Achieved occupancy", "Resident warps, as a share of the most that fit"},
    {Sensor::issue_active, "issue_active_pct", "%", gauge, kPercent,
     "Issue slots used", "Share of issue slots that held an instruction"},
    {Sensor::fp32_active, "fp32_active_pct", "%", gauge, kPercent,
     "FP32 pipe active", "Share of cycles in which the FP32 pipe worked"},
    {Sensor::fp64_active, "fp64_active_pct", "%", gauge, kPercent,
     "FP64 pipe active", "Share of cycles in which the FP64 pipe worked"},
    {Sensor::dram_read_bytes, "dram_read_bytes", "B", amount, kAnyAmount,
     "DRAM reads", "Read from device memory during the sample"},
    {Sensor::dram_write_bytes, "dram_write_bytes", "B", amount, kAnyAmount,
     "DRAM writes", "Written to device memory during the sample"},
    {Sensor::dram_read, "dram_read_pct", "%", gauge, kPercent,
     "DRAM reads, of peak", "Reads of device memory, as a share of its bandwidth"},
    {Sensor::dram_write, "dram_write_pct", "%", gauge, kPercent,
     "DRAM writes, of peak", "Writes to device memory, as a share of its bandwidth"},
    {Sensor::pcie_read_bytes, "pcie_read_bytes", "B", amount, kAnyAmount,
     "PCIe reads", "Read over PCIe during the sample"},
    {Sensor::pcie_write_bytes, "pcie_write_bytes", "B", amount, kAnyAmount,
     "PCIe writes", "Written over PCIe during the sample"},
    {Sensor::engine_active, "engine_active_pct", "%", gauge, kPercent,
     "Compute engine active", "Share of time that the graphics and compute engine had work"},
    {Sensor::sm_clock_hz, "sm_clock_hz", "Hz", gauge, {0, 2e10},
     "SM clock, counted", "Cycles that the SMs counted in a second"},
    {Sensor::l1_hit, "l1_hit_pct", "%", gauge, kPercent,
     "L1 hit rate", "Share of L1 lookups that hit"},
    {Sensor::l2_hit, "l2_hit_pct", "%", gauge, kPercent,
     "L2 hit rate", "Share of L2 lookups that hit"},
    {Sensor::sm_active_min, "sm_active_min_pct", "%", gauge, kPercent,
     "Least active SM", "Activity of the least active SM"},
    {Sensor::sm_active_max, "sm_active_max_pct", "%", gauge, kPercent,
     "Most active SM", "Activity of the most active SM"},
    {Sensor::thread_instructions, "thread_instructions", "", amount, kAnyAmount,
     "Thread instructions", "Instructions during the sample, counted for each thread"},
    {Sensor::warp_instructions, "warp_instructions", "", amount, kAnyAmount,
     "Warp instructions", "Instructions during the sample, counted for each warp"},
    {Sensor::l2_throughput, "l2_throughput_pct", "%", gauge, kPercent,
     "L2 traffic, of peak", "L2 traffic, as a share of its bandwidth"},
    {Sensor::l1_sectors, "l1_sectors", "", amount, kAnyAmount,
     "L1 sectors", "Sectors looked up in L1 during the sample"},
    {Sensor::dram, "dram_pct", "%", gauge, kPercent,
     "DRAM traffic, of peak", "Reads and writes of device memory, as a share of its bandwidth"},
    {Sensor::busy, "busy_pct", "%", gauge, kPercent,
     "Some kernel running", "Share of time with any work, however little of the device it used"},
    {Sensor::memory_busy, "memory_busy_pct", "%", gauge, kPercent,
     "Memory busy", "Share of time in which device memory was read or written"},
    {Sensor::encoder_busy, "encoder_busy_pct", "%", gauge, kPercent,
     "Video encoder busy", "Share of time that the video encoder worked"},
    {Sensor::decoder_busy, "decoder_busy_pct", "%", gauge, kPercent,
     "Video decoder busy", "Share of time that the video decoder, or a joint video engine, worked"},
    {Sensor::power, "power_watts", "W", gauge, kWatts,
     "Power", "Power drawn by the board, or by the whole chip where the GPU is part of the CPU"},
    {Sensor::power_limit, "power_limit_watts", "W", gauge, {1, 5000},
     "Power limit", "The power limit in force"},
    {Sensor::energy, "energy_joules", "J", cumulative, kAnyAmount,
     "Energy", "Energy used since the driver loaded"},
    {Sensor::voltage, "voltage_volts", "V", gauge, {0, 20},
     "Voltage", "Voltage of the cores"},
    {Sensor::temperature, "temperature_celsius", "C", gauge, kCelsius,
     "Temperature", "Temperature of the die, at its edge on AMD"},
    {Sensor::hotspot_temperature, "hotspot_temperature_celsius", "C", gauge, kCelsius,
     "Hotspot temperature", "Temperature of the hottest point of the die"},
    {Sensor::memory_temperature, "memory_temperature_celsius", "C", gauge, kCelsius,
     "Memory temperature", "Temperature of device memory"},
    {Sensor::temperature_limit, "temperature_limit_celsius", "C", gauge, {40, 150},
     "Temperature limit", "Die temperature at which the hardware slows down"},
    {Sensor::thermal_margin, "thermal_margin_celsius", "C", gauge, {-100, 200},
     "Thermal margin", "Degrees left before the hardware slows down, at the sensor nearest its limit"},
    {Sensor::fan_speed, "fan_rpm", "rpm", gauge, {0, 30000},
     "Fan speed", "Speed of the fastest fan"},
    {Sensor::fan, "fan_pct", "%", gauge, {0, 200},
     "Fan drive", "Speed asked of the fan, as a share of its rated speed"},
    {Sensor::sm_clock, "sm_clock_mhz", "MHz", gauge, kMegahertz,
     "SM clock", "Clock of the cores"},
    {Sensor::sm_clock_max, "sm_clock_max_mhz", "MHz", gauge, kMegahertz,
     "Highest SM clock", "Highest clock of the cores"},
    {Sensor::memory_clock, "memory_clock_mhz", "MHz", gauge, kMegahertz,
     "Memory clock", "Clock of device memory"},
    {Sensor::performance_state, "performance_state", "", gauge, {0, 15},
     "Performance state", "NVIDIA's P-state, from 0 (fastest) to 15"},
    {Sensor::memory_used, "memory_used_bytes", "B", gauge, kBytes,
     "Memory used", "Device memory in use, without the driver's reserve"},
    {Sensor::memory_free, "memory_free_bytes", "B", gauge, kBytes,
     "Memory free", "Device memory that can be allocated"},
    {Sensor::memory_total, "memory_total_bytes", "B", gauge, {1, kBytes.most},
     "Memory", "All device memory, or the host's where the two are one"},
    {Sensor::memory_reserved, "memory_reserved_bytes", "B", gauge, kBytes,
     "Memory reserved", "Device memory that the driver and firmware keep"},
    {Sensor::host_memory_used, "host_memory_used_bytes", "B", gauge, kBytes,
     "Host memory used", "Host memory mapped for the device (AMD's GTT)"},
    {Sensor::throttle_reasons, "throttle_reasons", "", mask, {0, 65535},
     "Clocks held down by", "Why the clocks are below their highest, as NVML's bits"},
    {Sensor::power_throttle_time, "power_throttle_seconds", "s", cumulative, kAnyAmount,
     "Time at the power cap", "Time that the power limit has held the clocks down"},
    {Sensor::thermal_throttle_time, "thermal_throttle_seconds", "s", cumulative, kAnyAmount,
     "Time slowed for heat", "Time that the driver has held the clocks down for heat"},
    {Sensor::hardware_throttle_time, "hardware_throttle_seconds", "s", cumulative, kAnyAmount,
     "Time in hardware slowdown", "Time that the hardware has cut the clocks, for heat or by the power brake"},
    {Sensor::pcie_generation, "pcie_generation", "", gauge, {1, 8},
     "PCIe generation", "PCIe generation in use, which falls when the device is idle"},
    {Sensor::pcie_generation_max, "pcie_generation_max", "", gauge, {1, 8},
     "Highest PCIe generation", "Highest PCIe generation that both the device and its slot have"},
    {Sensor::pcie_width, "pcie_width", "", gauge, {1, 32},
     "PCIe lanes", "PCIe lanes in use"},
    {Sensor::pcie_width_max, "pcie_width_max", "", gauge, {1, 32},
     "Most PCIe lanes", "Most PCIe lanes that the link can have"},
    {Sensor::pcie_sent, "pcie_sent_bytes_per_second", "B/s", gauge, {0, 1e12},
     "PCIe sent", "PCIe traffic from the device"},
    {Sensor::pcie_received, "pcie_received_bytes_per_second", "B/s", gauge, {0, 1e12},
     "PCIe received", "PCIe traffic to the device"},
    {Sensor::pcie_replays, "pcie_replays", "", cumulative, kAnyAmount,
     "PCIe replays", "PCIe packets that had to be sent again"},
    {Sensor::pcie_corrected, "pcie_corrected_errors", "", cumulative, kAnyAmount,
     "PCIe errors, corrected", "PCIe errors that the link corrected"},
    {Sensor::pcie_fatal, "pcie_fatal_errors", "", cumulative, kAnyAmount,
     "PCIe errors, fatal", "PCIe errors that broke the link"},
    {Sensor::nvlinks_up, "nvlinks_up", "", gauge, {0, 64},
     "NVLinks up", "NVLinks that are active"},
    {Sensor::nvlinks, "nvlinks", "", gauge, {1, 64},
     "NVLinks", "NVLinks that the device has"},
    {Sensor::nvlink_sent, "nvlink_sent_bytes", "B", cumulative, kAnyAmount,
     "NVLink sent", "Data sent over all NVLinks"},
    {Sensor::nvlink_received, "nvlink_received_bytes", "B", cumulative, kAnyAmount,
     "NVLink received", "Data received over all NVLinks"},
    {Sensor::nvlink_errors, "nvlink_crc_errors", "", cumulative, kAnyAmount,
     "NVLink CRC errors", "Checksum errors on all NVLinks"},
    {Sensor::ecc_corrected, "ecc_corrected_errors", "", cumulative, kAnyAmount,
     "ECC errors, corrected", "Memory errors corrected since the driver loaded"},
    {Sensor::ecc_uncorrected, "ecc_uncorrected_errors", "", cumulative, kAnyAmount,
     "ECC errors, uncorrected", "Memory errors that could not be corrected, since the driver loaded"},
    {Sensor::rows_remapped_corrected, "remapped_rows_corrected", "", cumulative, kAnyAmount,
     "Rows remapped, corrected", "Memory rows replaced after corrected errors"},
    {Sensor::rows_remapped_uncorrected, "remapped_rows_uncorrected", "", cumulative, kAnyAmount,
     "Rows remapped, uncorrected", "Memory rows replaced after uncorrected errors"},
    {Sensor::remap_pending, "remap_pending", "", gauge, kFlag,
     "Remap pending", "1 while a row's replacement or a page's retirement waits for a reset"},
    {Sensor::remap_failed, "remap_failed", "", gauge, kFlag,
     "Remap failed", "1 when a faulty row could not be replaced"},
    {Sensor::retired_pages, "retired_pages", "", cumulative, kAnyAmount,
     "Retired pages", "Memory pages taken out of use after errors"},
    {Sensor::sram_worn, "sram_threshold_exceeded", "", gauge, kFlag,
     "SRAM error threshold passed", "1 when uncorrected SRAM errors have passed NVIDIA's threshold"},
    {Sensor::recovery_action, "recovery_action", "", gauge, {0, 255}, "Recovery action",
     "The driver's verdict: 0 none, 1 reset, 2 reboot, 3 drain peers, 4 drain and reset, 5 recover IMEX"},
    {Sensor::load_average, "load_average", "", gauge, kAnyAmount,
     "Load average", "Tasks that ran or waited to, averaged over a minute"},
    {Sensor::cpu, "cpu_pct", "%", gauge, kAnyAmount,
     "CPU use, of one core", "CPU use of a recorded program and its descendants"},
});
// clang-format on

}  // namespace sensor_rows

using sensor_rows::kSensors;

constexpr const SensorInfo& info_of(Sensor sensor) { return kSensors[static_cast<std::size_t>(sensor)]; }
std::optional<Sensor> sensor_named(std::string_view name);

// A sensor as Prometheus wants it: "busy_ratio" and 0.01, "sm_clock_hertz" and 1e6. A cumulative one still lacks
// "_total".
struct BaseUnit {
  std::string name;
  double factor = 1;
};
BaseUnit in_base_unit(Sensor sensor);

// For people: "48 C", "1.50 GiB", "power cap".
std::string format_reading(Sensor sensor, double value);

// The bits of `throttle_reasons`, which are NVML's.
inline constexpr auto kThrottleReasons = std::to_array<std::string_view>(
    {"idle", "application clocks", "power cap", "hardware slowdown", "sync boost", "software thermal slowdown",
     "hardware thermal slowdown", "power brake", "display clocks"});
inline constexpr unsigned kThrottledByPowerCap = 0x4;
inline constexpr unsigned kThrottledByHardware = 0x8;
inline constexpr unsigned kThrottledForHeat = 0x20;
inline constexpr unsigned kThrottledByHardwareForHeat = 0x40;
inline constexpr unsigned kThrottledByPowerBrake = 0x80;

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
