#pragma once

#include "analysis/endings.hpp"
#include "analysis/growth.hpp"
#include "analysis/idle/idle_facts.hpp"
#include "analysis/kernels/kernel_facts.hpp"
#include "analysis/oscillation.hpp"
#include "analysis/ranks.hpp"
#include "analysis/steps/steps.hpp"
#include "analysis/totals/totals.hpp"

namespace warpglass {

// The device that is judged, over its steady steps or, when nothing repeats, over all its work.
struct Judged {
  DeviceId device{};
  TimeRange range;
  TimeAccount time;  // of the steps that count
  Duration awaiting_requests{};
  std::vector<SourceTotals> readings;

  // What a speed-up is of.
  Duration wall() const { return time.known() - awaiting_requests; }
};

// Where the host's threads were most often found running. It stands in for a trace where there is none.
struct HotPlace {
  CodeLine where;
  double share = 0;  // of the samples with a frame of the user's
};

struct StartUpCall {
  std::string name;
  Duration duration{};
};

// The summary that findings are drawn from. Its size does not depend on the length of the run.
struct Facts {
  Time origin;                      // the start of the recording
  std::optional<TimeRange> window;  // when only a part was asked for
  bool is_live = false;             // recorded by us
  Totals totals;
  KernelFacts kernels;
  std::vector<Process> processes;
  std::vector<Problem> problems;

  std::optional<Judged> judged;  // empty when no device did work or was sampled
  std::optional<Steps> steps;
  std::vector<IdleFacts> idle;  // for each device that did work
  Ranks ranks;
  std::optional<MemoryGrowth> growth;
  std::optional<Oscillation> power_oscillation;
  Endings endings;
  std::optional<Time> first_call;
  Duration loading{};  // in calls that load or compile code, before the steady part
  StartUpCall longest_start_up_call;
  Duration awaiting_first_request{};
  std::map<std::string, CodeLine, std::less<>> launch_places;  // by kernel
  std::optional<HotPlace> hot_place;

  std::int64_t count_of(ProblemKind kind) const { return count_problems(problems, kind); }
  // Null for a device that did no work.
  const IdleFacts* idle_on(DeviceId device) const;
};

}  // namespace warpglass
