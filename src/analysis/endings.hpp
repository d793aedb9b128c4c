#pragma once

// What went wrong in a run, and where each process was when it ended.

#include <map>
#include <unordered_map>

#include "analysis/idle/host_history.hpp"

namespace warpglass {

struct FailedCall {
  std::string call;
  CallRole role{};
  std::int32_t status = 0;
  std::int64_t count = 0;
  TimeRange first;
  Time last;
  bool succeeded_later = false;  // the same call, in the same process
  std::optional<CodeLine> where;
  bool where_is_nearest = false;  // from the nearest sampled stack, not from the call itself
};

struct ProcessEnding {
  Process process;
  std::optional<Time> last_progress;  // the end of its last call or device work
  // Queued after the last launch whose work finished.
  std::int64_t unfinished_launches = 0;
  std::string first_unfinished;  // the call
  std::optional<CodeLine> unfinished_at;
  std::string last_finished;  // the kernel or copy
  // Of the thread that last called into the driver.
  std::vector<CodeLine> stack;  // innermost first
  std::optional<CodeLine> where;
  std::string state;
  Duration in_that_place{};
  std::optional<Time> last_sample;
};

struct Endings {
  std::vector<FailedCall> failed_calls;  // the first to fail first
  std::vector<ProcessEnding> processes;  // those that called into a driver
};

class EndingFold {
 public:
  static constexpr std::size_t kMostFailures = 256;

  EndingFold(const Catalog& catalog, Places& places)
      : catalog_(catalog), places_(places), processes_(catalog.processes.id_limit()) {}

  void add_call(const HostCall& call, std::int32_t status);
  void add_work(const Span& work, const HostCall* launch);
  void add_sample(const Event& sample);
  Endings finish();

 private:
  struct Progress {
    TrackId thread{};
    std::optional<Time> last;
    NameId last_work{};
    std::deque<HostCall> launches;  // not yet seen to run
  };
  struct Thread {
    Event latest;
    PlaceId place{};
    Time in_place_since;
    Time in_call_until = Time::min();
    FailedCall* failing = nullptr;  // the call that it is in, if that will fail
    // Its latest sample that was in no call.
    PlaceId free_place{};
    Time free_at;
  };

  void add_failure(const HostCall& call, std::int32_t status);
  ProcessEnding ending_of(const Process& process, const Progress& progress);

  const Catalog& catalog_;
  Places& places_;
  std::vector<Progress> processes_;
  std::unordered_map<TrackId, Thread> threads_;
  std::map<std::tuple<ProcessId, NameId, std::int32_t>, FailedCall> failures_;
};

}  // namespace warpglass
