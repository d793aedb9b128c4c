#pragma once

// The part of NVML's binary interface that we use. abi_test.cpp compares it with NVIDIA's header.

#include <array>
#include <cstdint>

namespace warpglass::nvml {

using Handle = struct OpaqueDevice*;
using GpmSample = struct OpaqueGpmSample*;

inline constexpr int kNotSupported = 3;
inline constexpr int kNoPermission = 4;
inline constexpr int kNotFound = 6;
inline constexpr int kFunctionNotFound = 13;
inline constexpr int kGpuIsLost = 15;

inline constexpr unsigned kTextBytes = 96;
inline constexpr unsigned kSmClock = 1;
inline constexpr unsigned kMemoryClock = 2;
inline constexpr unsigned kDieTemperature = 0;
inline constexpr unsigned kInstantPowerField = 186;
inline constexpr unsigned kUnsignedIntValue = 1;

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

struct FieldValue {
  unsigned field = 0;
  unsigned scope = 0;
  std::int64_t timestamp_us = 0;
  std::int64_t latency_us = 0;
  unsigned type = 0;
  int code = 0;
  alignas(8) unsigned value = 0;  // one member of an 8-byte union
};

enum class GpmMetricId : unsigned { graphics = 1, sm = 2, occupancy = 3, tensor = 5, dram = 10, fp64 = 11, fp32 = 12 };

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
  std::array<GpmMetric, 210> metrics{};  // the length varies with NVML's version; `count` says how many are in use
};

}  // namespace warpglass::nvml
