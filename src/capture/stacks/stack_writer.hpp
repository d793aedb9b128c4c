#pragma once

#include <deque>
#include <functional>
#include <map>

#include "capture/stacks/messages.hpp"
#include "model/sink.hpp"

namespace warpglass::stacks {

// Turns messages into rows. A native sample is held back until its sites have their names.
class StackWriter {
 public:
  using TrackOf = std::function<TrackId(ProcessId, std::int64_t)>;
  using AskForName = std::function<void(const Site&)>;

  StackWriter(Sink& sink, Duration longest_pause, TrackOf track_of, AskForName ask_for_name);

  void write(std::vector<Message> messages);
  // Writes what is held back with the names that there are, and brings the coverage up to the last visit.
  void finish();

 private:
  struct ProcessRows {
    SourceId source{};
    CoverageId on{};
    Time last_visit;
  };
  struct Held {
    Event event;
    std::shared_ptr<const CallStack> stack;
  };

  void apply(ThreadSample& sample);
  void apply(const Method& method);
  void apply(const Visit& visit);
  void apply(NamedSite& named);
  void apply(const Problem& problem);
  ProcessRows& rows_of(ProcessId process);
  void close_coverage(ProcessRows& rows);
  bool is_named(const CallStack& stack) const;
  void add(Held held);

  Sink& sink_;
  Duration longest_pause_;
  TrackOf track_of_;
  AskForName ask_for_name_;
  std::map<ProcessId, ProcessRows> processes_;
  std::map<Site, NamedSite> names_;
  std::deque<Held> held_;
};

}  // namespace warpglass::stacks
