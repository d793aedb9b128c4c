#pragma once

// The part of NVML's binary interface that we use. abi_test.cpp compares it with NVIDIA's header.

#include <array>
#include <cstdint>

namespace warpglass::nvml {

using Handle = struct OpaqueDevice*;
using GpmSample = struct OpaqueGpmSample*;
using EventSet = struct OpaqueEventSet*;

inline constexpr int kInvalidArgument = 2;
inline constexpr int kNotSupported = 3;
inline constexpr int kNoPermission = 4;
inline constexpr int kNotFound = 6;
inline constexpr int kTooSmall = 7;
inline constexpr int kDriverNotLoaded = 9;
inline constexpr int kTimeout = 10;
inline constexpr int kFunctionNotFound = 13;
inline constexpr int kGpuIsLost = 15;
inline constexpr int kResetRequired = 16;
inline constexpr int kBlockedByOs = 17;
inline constexpr int kVersionMismatch = 18;
inline constexpr int kWrongStructVersion = 25;

inline constexpr unsigned kTextBytes = 96;
inline constexpr unsigned kSmClock = 1;
inline constexpr unsigned kMemoryClock = 2;
inline constexpr unsigned kDieTemperature = 0;
inline constexpr unsigned kSlowdownThreshold = 1;
inline constexpr unsigned kAllLinks = ~0U;
inline constexpr unsigned kNoInstance = ~0U;
inline constexpr std::uint64_t kXidEvent = 0x8;

enum class Field : unsigned {
  ecc_corrected = 3,
  ecc_uncorrected = 4,
  pages_retired_corrected = 29,
  pages_retired_uncorrected = 30,
  retirement_pending = 31,
  nvlink_crc_errors = 38,
  power_cap_ns = 74,
  thermal_cap_ns = 75,
  memory_temperature = 82,
  nvlink_count = 91,
  pcie_replays = 94,
  nvlink_sent_kib = 138,
  nvlink_received_kib = 139,
  remapped_corrected = 142,
  remapped_uncorrected = 143,
  remap_pending = 144,
  remap_failed = 145,
  nvlink_crc_errors_of_link = 163,
  instant_power_mw = 186,
  slowdown_margin = 194,
  pcie_sent_bytes = 197,
  pcie_received_bytes = 198,
  recovery_action = 230,
  // Driver 580 renumbered these, and the numbers of each side mean something else on the other.
  early_hardware_thermal_ns = 252,
  early_power_brake_ns = 253,
  software_thermal_ns = 269,
  hardware_thermal_ns = 270,
  power_brake_ns = 271,
};

enum class ValueType : unsigned {
  real,
  unsigned_int,
  unsigned_long,
  unsigned_long_long,
  long_long,
  signed_int,
  unsigned_short
};

struct Utilization {
  unsigned gpu = 0;
  unsigned memory = 0;
};

// The second version, which leaves the driver's reserve out of `used`.
struct Memory {
  unsigned version = sizeof(Memory) | 2U << 24;
  std::uint64_t total = 0;
  std::uint64_t reserved = 0;
  std::uint64_t free = 0;
  std::uint64_t used = 0;
};

struct OldMemory {
  std::uint64_t total = 0;
  std::uint64_t free = 0;
  std::uint64_t used = 0;
};

struct PciInfo {
  std::array<char, 16> short_text{};
  unsigned domain = 0;
  unsigned bus = 0;
  unsigned device = 0;
  unsigned device_id = 0;
  unsigned subsystem_id = 0;
  std::array<char, 32> text{};
};

struct MarginTemperature {
  unsigned version = sizeof(MarginTemperature) | 1U << 24;
  int degrees = 0;
};

struct SramStatus {
  unsigned version = sizeof(SramStatus) | 1U << 24;
  std::array<std::uint64_t, 11> counts{};
  unsigned is_past_threshold = 0;
};

// How a process's record starts. The whole has 16, 24 or 32 bytes, and one symbol has given each of the last two.
struct ProcessRecord {
  unsigned pid = 0;
  std::uint64_t memory_bytes = 0;
};

struct ProcessSample {
  unsigned pid = 0;
  std::uint64_t timestamp_us = 0;
  unsigned sm_pct = 0;
  unsigned memory_pct = 0;
  unsigned encoder_pct = 0;
  unsigned decoder_pct = 0;
};

struct EventData {
  Handle device = nullptr;
  std::uint64_t type = 0;
  std::uint64_t xid = 0;
  unsigned mig_instance = kNoInstance;
  unsigned compute_instance = kNoInstance;
};

struct FieldValue {
  Field field{};
  unsigned scope = 0;
  std::int64_t timestamp_us = 0;
  std::int64_t latency_us = 0;
  ValueType type{};
  int code = 0;
  std::uint64_t bits = 0;  // a union of the types
};

enum class GpmMetricId : unsigned {
  graphics = 1,
  sm = 2,
  occupancy = 3,
  tensor = 5,
  dram = 10,
  fp64 = 11,
  fp32 = 12,
  pcie_sent = 20,
  pcie_received = 21
};

struct GpmSupport {
  unsigned version = 1;
  unsigned is_supported = 0;
};

struct GpmMetric {
  GpmMetricId id{};
  int code = 0;
  double value = 0;
  std::array<const char*, 3> names{};
};

struct GpmQuery {
  unsigned version = 1;
  unsigned count = 0;
  GpmSample earlier = nullptr;
  GpmSample later = nullptr;
  // NVML's own length has grown, to 333 in 13.2, under one version number. `count` says how many are in use.
  std::array<GpmMetric, 512> metrics{};
};

}  // namespace warpglass::nvml
