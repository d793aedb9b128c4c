#pragma once

// What the debugger is asked, and what it shows. web/src/debug_messages.ts is the same for the page.

#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "model/definitions.hpp"
#include "model/timeline.hpp"

namespace warpglass::debug {

inline constexpr std::size_t kMostBreakpoints = 64;
inline constexpr std::int64_t kLongestStep = 1'000'000;

enum class Action : std::uint8_t { mark, save, hold };
constexpr auto enum_names(Action) { return std::array{"mark", "save", "hold"}; }

enum class Tracing : std::uint8_t { automatic, on, off };
constexpr auto enum_names(Tracing) { return std::array{"auto", "on", "off"}; }

enum class Switch : std::uint8_t { trace, training, stacks, counters, sensors, process };
constexpr auto enum_names(Switch) {
  return std::array{"trace", "training", "stacks", "counters", "sensors", "process"};
}
inline constexpr std::size_t kSwitches = enum_names(Switch{}).size();

enum class RequestType : std::uint8_t {
  set_tracing,
  set_source,
  add_breakpoint,
  enable_breakpoint,
  remove_breakpoint,
  hold,
  step,
  resume,
  find_devices,
  launch,
};
constexpr auto enum_names(RequestType) {
  return std::array{"set_tracing", "set_source", "add_breakpoint", "enable_breakpoint", "remove_breakpoint",
                    "hold",        "step",       "continue",       "find_devices",      "launch"};
}

// Each type reads the members that it needs.
struct Request {
  RequestType type{};
  std::optional<std::int64_t> pid;
  Tracing tracing{};
  Switch source{};
  bool on = false;
  std::string rule;
  Action action{};
  std::int64_t breakpoint = 0;
  std::int64_t count = 1;
  std::string device;
  std::string kernel;
  std::int64_t size = 0;
};

struct ProgramView {
  std::int64_t pid = 0;
  std::string command;
  Tracing tracing{};
  bool is_traced = false;
};

struct BreakpointView {
  std::int64_t id = 0;
  std::string rule;
  Action action{};
  std::optional<std::int64_t> pid;
  bool on = true;
  std::int64_t hits = 0;
  std::vector<Error> waiting_for;  // a name, and what would give it a value
};

struct Hit {
  std::int64_t breakpoint = 0;
  std::string rule;
  Action action{};
  Time time;
  std::optional<std::int64_t> pid;
  std::string summary;
  std::string recording;
  std::string failure;
};

struct FrameView {
  std::string function;
  std::string file;
  std::int64_t line = 0;
};

struct KernelView {
  std::string name;
  Time start;
  Duration duration{};
  std::int64_t device = 0;
  std::int64_t stream = 0;
  LaunchShape shape;
};

struct MemoryView {
  MemoryKind kind{};
  std::optional<std::int64_t> device;
  std::int64_t bytes = 0;
  std::int64_t peak_bytes = 0;
  std::int64_t allocations = 0;
};

struct Stop {
  Time time;
  std::int64_t thread = 0;
  std::string before;
};

struct HoldView {
  std::int64_t pid = 0;
  std::string command;
  std::optional<Hit> hit;
  std::string note;
  std::optional<Stop> stop;      // none while it is stopping
  std::vector<FrameView> stack;  // innermost first
  std::string stack_absent;
  std::vector<KernelView> kernels;  // newest first
  std::vector<MemoryView> memory;
  std::vector<std::pair<std::string, double>> values;
  std::string cuda_gdb;
};

struct ProbeDevice {
  std::string id;
  std::string name;
};

enum class LaunchState : std::uint8_t { running, done, failed };
constexpr auto enum_names(LaunchState) { return std::array{"running", "done", "failed"}; }

struct LaunchView {
  std::int64_t pid = 0;
  std::string device;
  std::string kernel;
  std::int64_t size = 0;
  Time time;
  LaunchState state{};
  std::string message;
};

struct State {
  std::vector<ProgramView> programs;
  std::array<bool, kSwitches> is_off{};
  std::vector<BreakpointView> breakpoints;
  std::vector<Hit> hits;  // newest first
  std::vector<HoldView> holds;
  std::optional<std::vector<ProbeDevice>> devices;
  std::vector<LaunchView> launches;  // newest first
};

}  // namespace warpglass::debug
