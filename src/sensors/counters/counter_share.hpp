#pragma once

#include <list>

#include "sensors/counters/share_protocol.hpp"

namespace warpglass {

// The holder's end of the sharing of one GPU's counters. It never waits for a caller.
class CounterShare {
 public:
  static constexpr std::size_t kMostCallers = 64;

  CounterShare(std::string_view gpu_uuid, std::optional<gid_t> group);

  // False while another process has the name.
  bool is_open() const { return static_cast<bool>(listener_); }
  // Takes in new callers and their requests, and forgets those that have gone.
  void listen();
  // The highest that a watcher has asked for.
  int wanted_rate_hz() const;
  std::optional<std::int64_t> borrower_pid() const;

  // Starts to serve the watchers that have been waiting.
  void admit_watchers();
  // Tells borrowers that the counters are free.
  void confirm_loans();
  void publish(std::span<const Message> messages);

 private:
  struct Caller {
    FileDescriptor socket;
    Time since;
    std::optional<share::Kind> request;
    int rate_hz = 0;
    bool is_served = false;
  };

  void accept_callers();
  // False when it is to be forgotten.
  static bool hear(Caller& caller);

  std::string name_;
  std::optional<gid_t> group_;
  FileDescriptor listener_;
  std::list<Caller> callers_;
  std::vector<share::Packet> introduction_;  // the method in use, and what it lacks
};

}  // namespace warpglass
