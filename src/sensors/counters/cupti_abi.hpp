#pragma once

// The part of CUPTI's binary interface that we use, as of 12.6. Each call takes one structure that starts with its own
// size, up to its last member, and later versions accept that size. abi_test.cpp compares these with NVIDIA's headers.

#include <cstddef>
#include <cstdint>

namespace warpglass::cupti {

using Host = struct OpaqueHost*;
using Session = struct OpaqueSession*;

inline constexpr int kNotImplemented = 11;
inline constexpr int kHardwareBusy = 26;
inline constexpr int kNotSupported = 27;
inline constexpr int kVirtualDevice = 33;
inline constexpr int kNoPrivileges = 35;
inline constexpr int kNoPrivilegesOnVirtualDevice = 40;
inline constexpr int kConfidentialComputing = 41;
inline constexpr int kInvalidChipName = 46;
inline constexpr int kUnknown = 999;

enum class ProfilerType : int { pm_sampling = 1 };
enum class Trigger : int { clock_cycles = 0, nanoseconds = 1 };
enum class DecodeStop : int { other = 0, image_full = 1, end_of_records = 2 };

struct Header {
  std::size_t size = 0;
  void* reserved = nullptr;
};

struct Initialize {
  Header header{sizeof(Initialize)};
};

struct ChipName {
  Header header{sizeof(ChipName)};
  std::size_t device = 0;
  const char* name = nullptr;
};

struct Availability {
  Header header{sizeof(Availability)};
  std::size_t device = 0;
  std::size_t size = 0;
  std::uint8_t* image = nullptr;
};

struct CreateHost {
  Header header{sizeof(CreateHost)};
  ProfilerType type = ProfilerType::pm_sampling;
  const char* chip = nullptr;
  const std::uint8_t* availability = nullptr;
  Host host = nullptr;
};

struct DestroyHost {
  Header header{sizeof(DestroyHost)};
  Host host = nullptr;
};

struct AddMetrics {
  Header header{sizeof(AddMetrics)};
  Host host = nullptr;
  const char* const* names = nullptr;
  std::size_t count = 0;
};

struct ConfigSize {
  Header header{sizeof(ConfigSize)};
  Host host = nullptr;
  std::size_t size = 0;
};

struct GetConfig {
  Header header{sizeof(GetConfig)};
  Host host = nullptr;
  std::size_t size = 0;
  std::uint8_t* config = nullptr;
};

struct CountPasses {
  Header header{sizeof(CountPasses)};
  std::size_t size = 0;
  const std::uint8_t* config = nullptr;
  std::size_t passes = 0;
};

struct Evaluate {
  Header header{sizeof(Evaluate)};
  Host host = nullptr;
  const std::uint8_t* image = nullptr;
  std::size_t size = 0;
  std::size_t sample = 0;
  const char* const* names = nullptr;
  std::size_t count = 0;
  double* values = nullptr;
};

struct Enable {
  Header header{sizeof(Enable)};
  std::size_t device = 0;
  Session session = nullptr;
};

// For starting, stopping and disabling.
struct Control {
  Header header{sizeof(Control)};
  Session session = nullptr;
};

struct SetConfig {
  Header header{offsetof(SetConfig, trigger) + sizeof(trigger)};
  Session session = nullptr;
  std::size_t size = 0;
  const std::uint8_t* config = nullptr;
  std::size_t hardware_buffer_bytes = 0;
  std::uint64_t interval = 0;
  Trigger trigger{};
};

struct ImageSize {
  Header header{sizeof(ImageSize)};
  Session session = nullptr;
  const char* const* names = nullptr;
  std::size_t count = 0;
  std::uint32_t most_samples = 0;
  std::size_t size = 0;
};

struct ClearImage {
  Header header{sizeof(ClearImage)};
  Session session = nullptr;
  std::size_t size = 0;
  std::uint8_t* image = nullptr;
};

struct Decode {
  Header header{offsetof(Decode, overflow) + sizeof(overflow)};
  Session session = nullptr;
  std::uint8_t* image = nullptr;
  std::size_t size = 0;
  DecodeStop stop{};
  std::uint8_t overflow = 0;
};

struct CountSamples {
  Header header{sizeof(CountSamples)};
  const std::uint8_t* image = nullptr;
  std::size_t size = 0;
  std::size_t total = 0;
  std::size_t populated = 0;
  std::size_t completed = 0;
};

struct SampleTimes {
  Header header{sizeof(SampleTimes)};
  Session session = nullptr;
  const std::uint8_t* image = nullptr;
  std::size_t size = 0;
  std::size_t sample = 0;
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
};

}  // namespace warpglass::cupti
