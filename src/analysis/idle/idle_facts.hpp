#pragma once

#include <array>
#include <functional>

#include "analysis/finding.hpp"

namespace warpglass {

// Why a device had nothing to run.
enum class IdleCause : std::uint8_t {
  host_stall,      // the host did other things for long
  periodic_stall,  // anything, in a step that is one of the recurring slow ones
  launch_overhead,
  blocking_sync,  // the host was behind because it had waited for the device
  small_copies,
  pageable_copy,
  allocator,
  code_loading,
  dispatch,  // between two pieces of work that were both queued
  no_requests,
  start_up,
  pause,
  wind_down,
  unexplained,
};
constexpr auto enum_names(IdleCause) {
  return std::array{"host-stall",    "periodic-stall", "launch-overhead", "blocking-sync", "small-copies",
                    "pageable-copy", "allocator",      "code-loading",    "dispatch",      "no-requests",
                    "start-up",      "pause",          "wind-down",       "unexplained"};
}

// Told of each stretch of a device's idle time, as it is booked.
using IdleListener = std::function<void(DeviceId, IdleCause, TimeRange)>;

// One value for each name of an enum.
template <NamedEnum Enum, class Value>
struct ByEnum {
  std::array<Value, enum_names(Enum{}).size()> values{};

  Value& operator[](Enum key) { return values[static_cast<std::size_t>(key)]; }
  const Value& operator[](Enum key) const { return values[static_cast<std::size_t>(key)]; }

  template <class Visit>
  void for_each(Visit&& visit) const {
    for (std::size_t index = 0; index < values.size(); ++index) visit(static_cast<Enum>(index), values[index]);
  }
};

// The idle time of one cause in the steady part, and what the host was mostly doing in it.
struct IdleShare {
  Duration time{};
  std::int64_t gaps = 0;
  Duration before_uploads{};
  std::optional<TimeRange> longest_gap;
  std::optional<CodeLine> where;
  std::string activity;  // an operator, a range or a call
  std::string state;     // of the sampled thread: "running", "waiting in read"
  Duration in_data_loader{};
};

// `other` is on the device, or in one of the recurring slow steps.
enum class CopyClass : std::uint8_t { other, scalar, small, pageable, large, migration };
constexpr auto enum_names(CopyClass) {
  return std::array{"other", "scalar", "small", "pageable", "large", "migration"};
}

struct CopyShare {
  std::int64_t count = 0;
  std::int64_t bytes = 0;
  std::int64_t uploads = 0;
  Duration time{};
  std::optional<TimeRange> example;
  std::optional<CodeLine> where;
};

struct CallShare {
  std::int64_t count = 0;
  Duration time{};
};

// One device and the threads that feed it. All is of the steady part but `whole_span`.
struct IdleFacts {
  DeviceId device{};
  ByEnum<IdleCause, Duration> whole_span;  // adds up to the device's idle time
  ByEnum<IdleCause, IdleShare> idle;
  ByEnum<CopyClass, CopyShare> copies;
  Duration migrating{};  // with the short gaps between migrations, in which the driver serves faults

  CallShare launches;
  CallShare waits;
  CallShare allocations;
  CallShare frees;
  Duration launching{};  // what the host needs to launch the kernels, at its usual pace
  std::int64_t kernels = 0;
  std::int64_t graph_work = 0;
  std::int64_t other_work = 0;
  Duration graph_dispatch{};  // the part of `dispatch` that lies within graphs
};

}  // namespace warpglass
