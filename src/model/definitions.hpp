#pragma once

// The rows of the catalog: what exists, as opposed to what happened. Enum values are stored, so only append to them.

#include <array>
#include <optional>
#include <string>
#include <tuple>

#include "base/device_limits.hpp"
#include "base/enum_names.hpp"
#include "base/numbers.hpp"
#include "base/time.hpp"
#include "model/ids.hpp"

namespace warpglass {

struct Host {
  std::string name;
};

struct Process {
  HostId host{};
  std::int64_t pid = 0;
  std::int64_t start_ticks = 0;  // of /proc/PID/stat; tells a reused pid from its first owner
  std::optional<std::int64_t> rank;
  std::string command;
  // Known for the program that we started.
  std::optional<std::int64_t> exit_code;
  std::optional<std::int64_t> exit_signal;
};

// What `warpglass probe` measured on a device. 0 is not measured.
struct Ceilings {
  std::int64_t memory_bytes_per_second = 0;
  std::int64_t fp32_flops = 0;
  std::int64_t tensor_flops = 0;             // dense, with 16-bit inputs
  std::int64_t upload_bytes_per_second = 0;  // from pinned memory
  std::int64_t download_bytes_per_second = 0;
  std::int64_t launch_ns = 0;  // from one empty kernel to the next
};

struct Device {
  HostId host{};
  std::int64_t index = 0;
  std::string uuid;
  std::string mig_parent_uuid;
  std::string name;
  DeviceLimits limits;
  Ceilings measured;
};

// A host thread, or a stream when it has a device.
struct Track {
  ProcessId process{};
  DeviceId device{};
  std::int64_t number = 0;  // the thread's or the stream's id
  std::string name;
};

struct Name {
  std::string text;
};

struct LaunchShape {
  std::array<std::int64_t, 3> grid{};   // in blocks
  std::array<std::int64_t, 3> block{};  // in threads; zeros when the driver chose
  std::int64_t registers = 0;           // for each thread
  std::int64_t shared_bytes = 0;        // for each block, static and dynamic
  std::int64_t local_bytes = 0;         // for each thread

  bool operator<(const LaunchShape& other) const {
    return std::tie(grid, block, registers, shared_bytes, local_bytes) <
           std::tie(other.grid, other.block, other.registers, other.shared_bytes, other.local_bytes);
  }
};

// The innermost frame of a stack, and the stack that called it.
struct Stack {
  StackId caller{};
  NameId function{};
  NameId file{};
  std::int64_t line = 0;

  auto operator<=>(const Stack&) const = default;
};

enum class SourceKind : std::uint8_t { custom, trace, counters, sensors, process, stacks };
constexpr auto enum_names(SourceKind) {
  return std::array{"custom", "trace", "counters", "sensors", "process", "stacks"};
}

// Something that was measuring: one process's tracer, one device's counters.
struct Source {
  SourceKind kind{};
  std::string name;
  ProcessId process{};
  DeviceId device{};
  std::string method;  // "CUPTI PM sampling at 1000 Hz"
  std::string why;     // when a better method was not to be had
};

enum class SeriesKind : std::uint8_t {
  gauge,       // the value at the sample, or its mean over the sample's interval
  amount,      // how much happened within the interval
  cumulative,  // a running total, which restarts when it falls
  mask,        // bits
};
constexpr auto enum_names(SeriesKind) { return std::array{"gauge", "amount", "cumulative", "mask"}; }

struct Series {
  SourceId source{};
  std::string name;
  std::string unit;
  SeriesKind kind{};
  std::string absent;  // why it could not be read, the last time that it could not
};

enum class CoverageState : std::uint8_t { on, off, losing };
constexpr auto enum_names(CoverageState) { return std::array{"on", "off", "losing"}; }

// When a source was working. `off` and `losing` override an `on` that they overlap.
struct Coverage {
  SourceId source{};
  CoverageState state{};
  TimeRange range{Time{}, Time{}};
};

enum class ProblemKind : std::uint8_t {
  notice,             // nothing was lost
  dropped,            // events that found no room on their way to the recording
  unreadable,         // events that could not be parsed
  truncated,          // an end is missing
  untimed,            // device work without timestamps
  negative_duration,  // spans that end before they start
  repaired_text,      // names that were not valid text
  untraced,           // a program, or a part of its run, could not be traced
  discarded_samples,  // impossible readings
};
constexpr auto enum_names(ProblemKind) {
  return std::array{"notice",        "dropped",  "unreadable",       "truncated", "untimed", "negative_duration",
                    "repaired_text", "untraced", "discarded_samples"};
}

// Something that was lost or went wrong, and how often.
struct Problem {
  ProblemKind kind{};
  std::int64_t count = 0;
  std::string detail;
  std::string fix;
};

template <class Problems>
std::int64_t count_problems(const Problems& problems, ProblemKind kind) {
  std::int64_t count = 0;
  for (const Problem& problem : problems) add_saturating(count, problem.kind == kind ? problem.count : 0);
  return count;
}

struct ClockSnapshot {
  HostId host{};
  Time time;
  WallTime wall;
};

}  // namespace warpglass
