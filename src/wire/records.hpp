#pragma once

// What a traced process sends. Both ends come from one build, so a change here needs only a new kVersion.

#include <array>
#include <cstdint>

#include "base/copy_kind.hpp"
#include "base/device_limits.hpp"

namespace warpglass::wire {

inline constexpr std::uint32_t kVersion = 3;

// Longer text is cut.
inline constexpr std::size_t kMostTextBytes = 16 << 10;
// Past this many names, the tracer numbers them anew from 1.
inline constexpr std::uint32_t kMostNames = 1 << 16;
// Each lane numbers its own names, above those.
inline constexpr std::uint32_t kLanes = 64;
inline constexpr std::uint32_t kNamesInLane = 256;
inline constexpr std::uint32_t kFirstLaneName = kMostNames + 1;
// The ids of ranges: CUPTI's are below these.
inline constexpr std::uint64_t kFirstMarkedRange = std::uint64_t{1} << 62;
inline constexpr std::uint64_t kFirstNvtxRange = std::uint64_t{1} << 63;
// A link is below this. The recorder puts the process above it.
inline constexpr int kLinkBits = 40;
// OpenCL numbers its links and devices from here, so that one process can use CUDA too.
inline constexpr std::uint64_t kFirstOpenClLink = std::uint64_t{1} << (kLinkBits - 1);
inline constexpr std::uint32_t kFirstOpenClDevice = 1 << 16;

// Migrations of managed memory belong to no stream of the program's.
inline constexpr std::uint32_t kMigrationStream = 0x7fffffff;

enum class Type : std::uint8_t {
  padding,
  name,
  started,
  switched,
  device,
  device_in_use,
  kernel,
  transfer,
  call,
  memory,
  range_begin,
  range_end,
  mark,
  thread_name,
  trouble,
  values,
  model_part,
  notice,
  held,
  released,
  hold_refused,
};

enum class Clock : std::uint8_t { monotonic, wall, cycles };

// Then come the record and its text, padded to a multiple of 8 bytes.
struct Header {
  Type type{};
  Clock clock{};
  std::uint16_t text_size = 0;
  std::uint32_t size = 0;  // of all of it
};

enum class NameKey : std::uint32_t {};

// Text: the name. It precedes each record that uses the key.
struct Name {
  static constexpr Type kType = Type::name;
  NameKey key{};
};

// A tracer has begun. Text: the method, a NUL, and the path of the CUPTI in use, if any.
struct Started {
  static constexpr Type kType = Type::started;
};

enum class Mode : std::uint8_t {
  dormant,  // no recorder
  paused,   // only devices and memory are followed
  tracing,
};

struct Switched {
  static constexpr Type kType = Type::switched;
  std::int64_t time = 0;
  Mode mode{};
  std::uint8_t is_in_mid_run = 0;  // so work that was launched earlier may still run, unseen
};

// Text: the UUID, the UUID of a MIG instance's parent, and the name, with NULs between.
struct Device {
  static constexpr Type kType = Type::device;
  DeviceLimits limits;
  std::uint32_t device = 0;  // the process's own number for it
};

struct DeviceInUse {
  static constexpr Type kType = Type::device_in_use;
  std::uint32_t device = 0;
};

// Both times are 0 when the device gave none.
struct Work {
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::uint64_t link = 0;
  std::uint32_t device = 0;
  std::uint32_t stream = 0;
  std::uint32_t graph = 0;
};

struct Shape {
  std::array<std::uint32_t, 3> grid{};
  std::array<std::uint32_t, 3> block{};
  std::uint32_t registers = 0;
  std::uint32_t shared_bytes = 0;
  std::uint32_t local_bytes = 0;
};

struct Kernel {
  static constexpr Type kType = Type::kernel;
  Work work;
  Shape shape;
  NameKey name{};
};

struct Transfer {
  static constexpr Type kType = Type::transfer;
  Work work;
  std::uint64_t bytes = 0;
  CopyKind copy;
  std::uint8_t is_set = 0;
};

struct Call {
  static constexpr Type kType = Type::call;
  std::int64_t start = 0;
  std::int64_t end = 0;
  std::uint64_t link = 0;
  std::uint32_t thread = 0;
  std::int32_t status = 0;
  NameKey name{};
};

enum class Space : std::uint8_t { device, pinned, managed, host };

struct Memory {
  static constexpr Type kType = Type::memory;
  std::int64_t time = 0;
  std::uint64_t address = 0;
  std::int64_t bytes = 0;  // negative for a free
  std::uint64_t link = 0;
  std::uint32_t device = 0;
  Space space{};
};

// Sent apart from its end, so that the ranges open at a crash are known.
struct RangeBegin {
  static constexpr Type kType = Type::range_begin;
  std::int64_t time = 0;
  std::uint64_t range = 0;
  std::uint32_t thread = 0;
  NameKey name{};
};

struct RangeEnd {
  static constexpr Type kType = Type::range_end;
  std::int64_t time = 0;
  std::uint64_t range = 0;
};

struct Mark {
  static constexpr Type kType = Type::mark;
  std::int64_t time = 0;
  std::uint32_t thread = 0;
  NameKey name{};
};

// Text: the name.
struct ThreadName {
  static constexpr Type kType = Type::thread_name;
  std::uint32_t thread = 0;
};

// Nothing is traced from this time on. Text: why, a NUL, and what to do.
struct Trouble {
  static constexpr Type kType = Type::trouble;
  std::int64_t time = 0;
};

struct NamedValue {
  double value = 0;
  NameKey name{};
  std::uint32_t unused = 0;
};

// One reading that the program logged. Text: its NamedValues.
struct Values {
  static constexpr Type kType = Type::values;
  static constexpr std::size_t kMostValues = kMostTextBytes / sizeof(NamedValue);
  std::int64_t time = 0;
  std::uint32_t thread = 0;
};

// Text: the next part of the JSON that describes a neural network.
struct ModelPart {
  static constexpr Type kType = Type::model_part;
  static constexpr std::size_t kMostBytes = 1 << 20;  // of all its parts
  static constexpr std::size_t kMostModels = 16;
  std::uint32_t model = 0;
  std::uint32_t offset = 0;
  std::uint32_t total = 0;
};

// Text: a sentence for the report.
struct Notice {
  static constexpr Type kType = Type::notice;
};

// A thread waits at a hold. Text: the call that it has not yet made.
struct Held {
  static constexpr Type kType = Type::held;
  std::int64_t time = 0;
  std::uint32_t round = 0;
  std::uint32_t thread = 0;
};

struct Released {
  static constexpr Type kType = Type::released;
  std::int64_t time = 0;
  std::uint8_t is_by_signal = 0;
};

// Text: why launches do not stop at a hold.
struct HoldRefused {
  static constexpr Type kType = Type::hold_refused;
};

}  // namespace warpglass::wire
