#pragma once

// The part of NVTX's injection interface that we use, which has been stable since version 2.

#include <array>
#include <cstddef>
#include <cstdint>

namespace warpglass::tracer::nvtx {

using Handle = const char*;
using Function = void (*)();
using GetExportTable = const void* (*)(std::uint32_t table);

inline constexpr std::uint32_t kCallbacksTable = 1;

enum class Module : std::uint32_t { core = 1, domains = 5 };

struct Callbacks {
  std::size_t size;
  int (*get_function_table)(Module module, Function*** slots, unsigned* count);
};

struct Attributes {
  std::uint16_t version;
  std::uint16_t size;
  std::array<std::uint32_t, 7> colour_and_payload;
  std::int32_t message_type;
  const void* message;
};

inline constexpr std::int32_t kAsciiMessage = 1;
inline constexpr std::int32_t kWideMessage = 2;
inline constexpr std::int32_t kRegisteredMessage = 3;

// Slots of the core module.
inline constexpr unsigned kMarkEx = 1;
inline constexpr unsigned kRangeStartEx = 4;
inline constexpr unsigned kRangeEnd = 7;
inline constexpr unsigned kRangePushEx = 8;
inline constexpr unsigned kRangePop = 11;
inline constexpr unsigned kNameOsThreadA = 14;

// Slots of the domains module.
inline constexpr unsigned kDomainMarkEx = 1;
inline constexpr unsigned kDomainRangeStartEx = 2;
inline constexpr unsigned kDomainRangeEnd = 3;
inline constexpr unsigned kDomainRangePushEx = 4;
inline constexpr unsigned kDomainRangePop = 5;
inline constexpr unsigned kDomainRegisterStringA = 10;
inline constexpr unsigned kDomainCreateA = 12;

}  // namespace warpglass::tracer::nvtx
