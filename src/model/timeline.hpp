#pragma once

// The rows of the timeline: what happened. Enum values are stored, so only append to them.

#include <array>
#include <vector>

#include "base/enum_names.hpp"
#include "base/time.hpp"
#include "model/ids.hpp"

namespace warpglass {

enum class SpanKind : std::uint8_t {
  other,
  kernel,
  copy,
  set,
  call,   // into CUDA, HIP or OpenCL
  range,  // named by the program: NVTX, record_function
  op,     // a framework's operator
  frame,  // a Python function
  sync,   // a stream waiting
};
constexpr auto enum_names(SpanKind) {
  return std::array{"other", "kernel", "copy", "set", "call", "range", "op", "frame", "sync"};
}

constexpr bool is_device_work(SpanKind kind) {
  return kind == SpanKind::kernel || kind == SpanKind::copy || kind == SpanKind::set;
}

struct Span {
  Time start;
  Duration duration{};
  Link link{};
  std::int64_t bytes = 0;  // of a copy or a set; 0 when not known
  TrackId track{};
  NameId name{};
  ShapeId shape{};
  StackId stack{};
  NameId inputs{};          // an operator's input sizes and types
  std::uint32_t graph = 0;  // the CUDA graph that the work is a node of
  std::int32_t status = 0;  // a call's error code
  SpanKind kind{};

  Time end() const { return start + duration; }
  bool operator==(const Span&) const = default;
};

// An instant.
struct Event {
  Time start;
  TrackId track{};
  NameId name{};
  StackId stack{};

  Time end() const { return start; }
  bool operator==(const Event&) const = default;
};

// A sample of a host thread is an event with a stack, named "running", or "waiting" and then the system call where that
// is known: "waiting in epoll_wait".
inline constexpr std::string_view kRunningSample = "running";
inline constexpr std::string_view kWaitingSample = "waiting";

enum class MemoryKind : std::uint8_t {
  device,
  pinned,
  managed,
  pooled,  // a tensor inside a framework's pool of device memory
  host,    // a tensor in ordinary host memory
};
constexpr auto enum_names(MemoryKind) { return std::array{"device", "pinned", "managed", "pooled", "host"}; }

struct Allocation {
  Time start;
  std::uint64_t address = 0;  // 0 when not known
  std::int64_t bytes = 0;     // negative for a free
  Link link{};
  ProcessId process{};
  DeviceId device{};
  StackId stack{};
  MemoryKind kind{};

  Time end() const { return start; }
  bool operator==(const Allocation&) const = default;
};

struct SeriesValue {
  SeriesId series{};
  double value = 0;

  bool operator==(const SeriesValue&) const = default;
};

// What one source read at once. A series that could not be read is left out.
struct Sample {
  Time start;
  Duration duration{};  // 0 for a reading at an instant
  SourceId source{};
  std::vector<SeriesValue> values;

  Time end() const { return start + duration; }
  bool operator==(const Sample&) const = default;
};

}  // namespace warpglass
