#pragma once

// The part of CUPTI's activity interface that we use, so that the tracer builds with no toolkit. Each record is
// declared up to its last field that we read; CUDA 12 and 13 agree that far. cupti_abi_test.cpp holds it to the
// headers.

#include <array>
#include <cstddef>
#include <cstdint>

namespace warpglass::tracer::cupti {

enum class Code : std::uint32_t {
  success = 0,
  not_initialized = 15,
  insufficient_privileges = 35,
  multiple_subscribers = 39,
};

enum class Kind : std::uint32_t {
  memcpy = 1,
  memset = 2,
  driver_call = 4,
  runtime_call = 5,
  device = 8,
  context = 9,
  concurrent_kernel = 10,
  marker = 12,
  peer_memcpy = 22,
  migration = 25,
  memory = 49,
};

enum class Domain : std::uint32_t { driver = 1, runtime = 2 };

inline constexpr std::uint32_t kSystemThreadIds = 1;
inline constexpr std::uint32_t kForcedFlush = 1;

enum class MemoryKind : std::uint8_t {
  unknown,
  pageable,
  pinned,
  device,
  array,
  managed,
  device_static,
  managed_static
};

struct Kernel {
  Kind kind;
  std::uint16_t cache_config;
  std::uint16_t registers;
  std::array<std::uint32_t, 2> partitioned_cache;
  std::uint64_t start;
  std::uint64_t end;
  std::uint64_t completed;
  std::uint32_t device;
  std::uint32_t context;
  std::uint32_t stream;
  std::array<std::uint32_t, 3> grid;
  std::array<std::uint32_t, 3> block;
  std::uint32_t static_shared_bytes;
  std::uint32_t dynamic_shared_bytes;
  std::uint32_t local_bytes_per_thread;
  std::uint32_t local_bytes;
  std::uint32_t correlation;
  std::uint64_t grid_id;
  const char* name;
  std::array<std::uint32_t, 11> unread;
  std::uint32_t graph;
};

struct Memcpy {
  Kind kind;
  std::uint8_t direction;
  MemoryKind from;
  MemoryKind to;
  std::uint8_t flags;
  std::uint64_t bytes;
  std::uint64_t start;
  std::uint64_t end;
  std::uint32_t device;
  std::uint32_t context;
  std::uint32_t stream;
  std::uint32_t correlation;
  std::array<std::uint32_t, 6> unread;
  std::uint32_t graph;
};

struct PeerMemcpy {
  Kind kind;
  std::uint8_t direction;
  MemoryKind from;
  MemoryKind to;
  std::uint8_t flags;
  std::uint64_t bytes;
  std::uint64_t start;
  std::uint64_t end;
  std::uint32_t device;
  std::uint32_t context;
  std::uint32_t stream;
  std::array<std::uint32_t, 4> ends;
  std::uint32_t correlation;
  std::array<std::uint32_t, 4> unread;
  std::uint32_t graph;
};

// Laid out as a copy is, with the value in place of the copy's direction and ends.
using Memset = Memcpy;

struct Call {
  Kind kind;
  std::uint32_t callback;
  std::uint64_t start;
  std::uint64_t end;
  std::uint32_t process;
  std::uint32_t thread;
  std::uint32_t correlation;
  std::int32_t status;
};

struct Memory {
  static constexpr std::uint32_t kRelease = 2;

  Kind kind;
  std::uint32_t operation;
  std::uint32_t memory_kind;
  std::uint32_t correlation;
  std::uint64_t address;
  std::uint64_t bytes;
  std::uint64_t time;
  std::uint64_t program_counter;
  std::uint32_t process;
  std::uint32_t device;
};

enum class MigrationKind : std::uint32_t { to_device = 1, to_host = 2, between_devices = 8 };

struct Migration {
  Kind kind;
  MigrationKind direction;
  std::uint64_t bytes;
  std::uint64_t start;
  std::uint64_t end;
  std::uint64_t address;
  std::uint32_t from;
  std::uint32_t to;
};

struct MigrationSwitch {
  static constexpr std::uint32_t kAllDevices = 2;
  std::uint32_t scope = kAllDevices;
  MigrationKind direction{};
  std::uint32_t device = 0;
  std::uint32_t is_on = 1;
};

struct Marker {
  static constexpr std::uint32_t kInstant = 1;
  static constexpr std::uint32_t kStart = 2;
  static constexpr std::uint32_t kEnd = 4;

  Kind kind;
  std::uint32_t flags;
  std::uint64_t time;
  std::uint32_t id;
  std::uint32_t object_kind;
  std::uint32_t process;
  std::uint32_t thread;
  std::uint64_t unread;
  const char* name;
};

struct Context {
  Kind kind;
  std::uint32_t context;
  std::uint32_t device;
};

struct Device {
  Kind kind;
  std::uint32_t flags;
  std::uint64_t memory_kilobytes_per_second;
  std::uint64_t memory_bytes;
  std::array<std::uint32_t, 2> cache_bytes;
  std::uint32_t warp_size;
  std::uint32_t clock_kilohertz;
  std::uint32_t copy_engines;
  std::uint32_t sm_count;
  std::uint32_t instructions_per_cycle;
  std::uint32_t warps_per_sm;
  std::uint32_t blocks_per_sm;
  std::uint32_t shared_bytes_per_sm;
  std::uint32_t registers_per_sm;
  std::array<std::uint32_t, 9> block_and_grid_limits;
  std::uint32_t compute_major;
  std::uint32_t compute_minor;
  std::uint32_t ordinal;
  std::uint32_t has_ecc;
  std::array<std::uint8_t, 16> uuid;
  const char* name;
  std::uint8_t is_visible;
  std::uint8_t is_mig;
  std::array<std::uint8_t, 14> instance;
  std::array<std::uint8_t, 16> mig_uuid;
};

using RequestBuffer = void (*)(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records);
using CompleteBuffer = void (*)(void* context, std::uint32_t stream, std::uint8_t* buffer, std::size_t size,
                                std::size_t valid_size);

enum class CallSite : std::uint32_t { enter, exit };

struct CallbackData {
  CallSite site;
  const char* function;
};

using Subscriber = void*;
using Callback = void (*)(void* argument, Domain, std::uint32_t callback, const CallbackData* data);

struct Api {
  Code (*register_callbacks)(RequestBuffer, CompleteBuffer);
  Code (*enable)(Kind);
  Code (*disable)(Kind);
  Code (*flush_all)(std::uint32_t flags);
  Code (*next_record)(std::uint8_t* buffer, std::size_t valid_size, Kind** record);
  Code (*dropped_records)(void* context, std::uint32_t stream, std::size_t* count);
  Code (*set_thread_id_type)(std::uint32_t type);
  Code (*callback_name)(Domain, std::uint32_t callback, const char** name);
  Code (*result_string)(Code, const char** text);
  Code (*configure_migrations)(MigrationSwitch* switches, std::uint32_t count);
  // Null in older releases of CUDA 12.
  Code (*enable_runtime_call)(std::uint32_t callback, std::uint8_t enable);
  Code (*enable_driver_call)(std::uint32_t callback, std::uint8_t enable);
  // Only a tracer that comes after cuInit needs this, and it too may be null.
  Code (*enable_and_dump)(Kind);
  // Only a hold needs these.
  Code (*subscribe)(Subscriber* subscriber, Callback, void* argument);
  Code (*unsubscribe)(Subscriber);
  Code (*enable_callback)(std::uint32_t enable, Subscriber, Domain, std::uint32_t callback);
};

}  // namespace warpglass::tracer::cupti
