#include "capture/receiver.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;

// So that one busy process cannot starve the others.
constexpr std::size_t kBytesPerTurn = 1 << 20;
constexpr Duration kPatienceForHello = 10s;
constexpr Duration kSnapshotInterval = 1s;

}  // namespace

Receiver::Receiver(wire::Listener listener, Sink& sink, ProcessDirectory& directory, CaptureObserver& observer)
    : listener_(std::move(listener)), context_{sink, directory, observer} {}

void Receiver::greet_callers() {
  while (FileDescriptor socket = listener_.accept()) callers_.push_back({std::move(socket), now()});
  callers_.remove_if([this](Caller& caller) {
    const bool is_gone = wire::is_closed(caller.socket.get());
    const auto greeting = listener_.receive_greeting(caller.socket.get());
    if (greeting) admit(std::move(caller.socket), *greeting);
    return greeting || is_gone || now() - caller.since > kPatienceForHello;
  });
}

void Receiver::admit(FileDescriptor socket, const wire::Greeting& greeting) {
  Catalog& catalog = context_.sink.catalog();
  const wire::Hello& hello = greeting.hello;
  if (hello.version != wire::kVersion) {
    return catalog.report({ProblemKind::untraced, 1, "a process had the tracer of another release of warpglass",
                           "record it with the release that started it"});
  }
  const ProcessId id = context_.directory.process(greeting.pid, hello.start_ticks);
  Process& row = catalog.processes.edit(id);
  row.command = repaired_utf8(wire::text_of(hello.command));
  if (hello.rank >= 0) row.rank = hello.rank;
  context_.observer.on_process(id);

  TracedProcess process{context_, id, serial_++};
  process.cycles().observe(hello.clocks);
  const std::string failure = repaired_utf8(wire::text_of(hello.failure));
  auto memory = failure.empty() ? wire::RingMemory::attach(greeting.ring) : Error{failure};
  if (!memory) return process.report_untraced(memory.error().while_doing("a process was not traced"));
  connections_.push_back({std::move(socket), wire::RingReader{std::move(*memory)}, std::move(process)});
}

void Receiver::send_orders(Connection& connection) {
  wire::Orders orders{.mode = mode_, .takes_values = takes_values_};
  if (steering_) orders = steering_(context_.sink.catalog().processes[connection.process.id()].pid, orders);
  if (orders == connection.orders || !wire::send_orders(connection.socket.get(), orders)) return;
  connection.orders = orders;
  connection.process.training().set_on(orders.takes_values != 0, now());
}

void Receiver::for_each_tracer(FunctionRef<void(const TracedProcess&, const wire::Orders&)> visit) const {
  for (const Connection& connection : connections_) visit(connection.process, connection.orders);
}

void Receiver::watch_clocks() {
  const ClockPair clocks = read_clocks();
  if (!context_.wall_clock.observe(clocks) && clocks.time < next_snapshot_) return;
  context_.sink.catalog().clock.add({context_.directory.host(), clocks.time, clocks.wall});
  next_snapshot_ = clocks.time + kSnapshotInterval;
  const wire::CyclePair cycles = wire::read_cycle_pair();
  for (Connection& connection : connections_) connection.process.cycles().observe(cycles);
}

Result<std::size_t> Receiver::drain(Connection& connection, std::size_t most_bytes) {
  bool has_watched = false;
  auto bytes = connection.ring.drain(most_bytes, [&](const wire::RecordView& view) {
    // Only now are the clocks sure to be read after these records were stamped, and so after any step between.
    if (!std::exchange(has_watched, true)) watch_clocks();
    connection.process.receive(view);
  });
  has_heard_from_tracer_ |= connection.process.coverage() != nullptr;
  if (!bytes) connection.process.report_untraced(bytes.error().while_doing("a process was traced only in part"));
  if (bytes) count_drops(connection);
  return bytes;
}

// What was dropped lies somewhere between the last work of a drain with no drops, and now.
void Receiver::count_drops(Connection& connection) {
  const std::uint64_t dropped = connection.ring.state().dropped;
  const auto more = static_cast<std::int64_t>(dropped - std::exchange(connection.dropped, dropped));
  CoverageWriter* const coverage = connection.process.coverage();
  if (more > 0) {
    context_.sink.catalog().report(
        {ProblemKind::dropped, more, "events came faster than the recorder took them", "raise --buffer-size"});
    if (coverage) coverage->lose({connection.whole_until, now()});
  } else if (coverage) {
    connection.whole_until = coverage->seen_until();
  }
}

void Receiver::close_ended(Connection& connection) {
  CoverageWriter* const coverage = connection.process.coverage();
  if (coverage && connection.ring.state().unflushed_tracers > 0) {
    coverage->cut_off();
    context_.sink.catalog().report(
        {ProblemKind::truncated, 1,
         "a traced process ended by a signal, _exit or exec, so its last moments of device work may be missing"});
  }
  close(connection);
}

void Receiver::close(Connection& connection) {
  connection.process.close(now());
  connection.ring.free_pages();
}

bool Receiver::poll() {
  greet_callers();
  watch_clocks();
  bool has_more = false;
  connections_.remove_if([&](Connection& connection) {
    // Asked first: all that a process sent before it ended is then in the ring.
    const bool has_ended = wire::is_closed(connection.socket.get());
    const auto bytes = drain(connection, kBytesPerTurn);
    // After the drain, in which a breakpoint may have been hit.
    if (!has_ended) send_orders(connection);
    const bool is_behind = bytes && *bytes >= kBytesPerTurn;
    has_more |= is_behind;
    if (is_behind || (bytes && !has_ended)) return false;
    close_ended(connection);
    return true;
  });
  return has_more;
}

void Receiver::set_mode(wire::Mode mode) {
  if (std::exchange(mode_, mode) == mode) return;
  for (Connection& connection : connections_) send_orders(connection);
}

void Receiver::extend_coverage(Time time) {
  for (Connection& connection : connections_) {
    if (CoverageWriter* const coverage = connection.process.coverage()) coverage->extend(time);
    connection.process.training().extend(time);
  }
}

void Receiver::finish() {
  greet_callers();
  for (Connection& connection : connections_) {
    const bool has_ended = wire::is_closed(connection.socket.get());
    if (!drain(connection, wire::kLargestRing) || has_ended) {
      close_ended(connection);
      continue;
    }
    if (CoverageWriter* const coverage = connection.process.coverage()) coverage->cut_off();
    close(connection);
  }
  connections_.clear();
}

bool Receiver::is_connected(std::int64_t pid) const {
  return std::any_of(connections_.begin(), connections_.end(), [&](const Connection& connection) {
    return context_.sink.catalog().processes[connection.process.id()].pid == pid;
  });
}

}  // namespace warpglass
