#pragma once

#include <list>

#include "capture/traced_process.hpp"
#include "wire/channel.hpp"

namespace warpglass {

// The recorder's end of every tracer on this host. It never waits for one.
class Receiver {
 public:
  Receiver(wire::Listener listener, Sink& sink, ProcessDirectory& directory, CaptureObserver& observer);

  std::string address() const { return listener_.address(); }
  // Takes in new tracers, and what each has sent. Returns whether there may be more already.
  bool poll();
  // For the tracers that are connected, and those that will be.
  void set_mode(wire::Mode mode);
  // Whether the values that programs log are wanted. They are unless told otherwise, between windows too.
  void take_values(bool wanted) { takes_values_ = wanted; }
  // Has the last word on each tracer's orders, at every poll. May be empty.
  using Steering = std::function<wire::Orders(std::int64_t pid, wire::Orders usual)>;
  void steer_with(Steering steering) { steering_ = std::move(steering); }
  // With the orders that each was last sent.
  void for_each_tracer(FunctionRef<void(const TracedProcess&, const wire::Orders&)> visit) const;
  // The recording is about to be committed up to then.
  void extend_coverage(Time time);
  // Lets go of the tracers, whose programs run on.
  void finish();

  bool is_connected(std::int64_t pid) const;
  std::size_t connection_count() const { return connections_.size(); }
  // Whether any tracer of device work has started, or has said why it could not.
  bool has_heard_from_tracer() const { return has_heard_from_tracer_; }
  std::int64_t launches() const { return context_.launches; }

 private:
  struct Caller {
    FileDescriptor socket;
    Time since;
  };
  struct Connection {
    FileDescriptor socket;
    wire::RingReader ring;
    TracedProcess process;
    std::uint64_t dropped = 0;
    Time whole_until;
    wire::Orders orders;
  };

  void greet_callers();
  void admit(FileDescriptor socket, const wire::Greeting& greeting);
  void send_orders(Connection& connection);
  void watch_clocks();
  // Gives the bytes read. Fails when the connection is of no more use.
  Result<std::size_t> drain(Connection& connection, std::size_t most_bytes);
  void count_drops(Connection& connection);
  void close_ended(Connection& connection);
  static void close(Connection& connection);

  wire::Listener listener_;
  CaptureContext context_;
  wire::Mode mode_ = wire::Mode::tracing;
  bool takes_values_ = true;
  Steering steering_;
  std::list<Caller> callers_;
  std::list<Connection> connections_;
  std::int64_t serial_ = 0;
  Time next_snapshot_;
  bool has_heard_from_tracer_ = false;
};

}  // namespace warpglass
