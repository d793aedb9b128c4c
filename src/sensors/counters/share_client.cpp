#include "sensors/counters/share_client.hpp"

#include <fmt/format.h>
#include <poll.h>

#include "base/local_socket.hpp"
#include "sensors/counters/sampling_plan.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;

// A holder that is starting its counters answers only when it has.
constexpr Duration kPatienceForHolder = 10s;
// The holder collects at least every 100 ms.
constexpr Duration kPatienceForLastSamples = 300ms;
constexpr int kStopCheckMilliseconds = 50;

// A connection to the holder, on which a request has been made.
class HolderCall {
 public:
  // Without a socket when there is no holder.
  static Result<HolderCall> make(std::string_view gpu_uuid, std::optional<gid_t> group, const share::Packet& request) {
    HolderCall call{connect_locally(share::socket_name(gpu_uuid))};
    if (!call.socket) return call;
    if (!share::is_trusted(call.socket.get(), group)) {
      return call.failure(fmt::format("belongs to user {}, who is not trusted", peer_of(call.socket.get()).user),
                          fmt::format("set {} to a group that you are both in", kCounterGroupVariable));
    }
    share::send(call.socket.get(), request);
    return call;
  }

  Error failure(std::string_view what, std::string fix = "") const {
    return {fmt::format("process {} holds the counters, and {}", pid(), what), std::move(fix)};
  }
  std::int64_t pid() const { return peer_of(socket.get()).pid; }

  // Nothing after a short wait, and once the holder has gone.
  Result<std::optional<share::Packet>> next() {
    pollfd entry{.fd = socket.get(), .events = POLLIN};
    poll(&entry, 1, kStopCheckMilliseconds);
    auto received = share::receive(socket.get());
    has_ended = !received;
    if (has_ended) return std::optional<share::Packet>{};
    if (!*received) {
      if (now() < deadline) return received;
      return failure("does not answer", "see whether it is stopped, or its driver hangs");
    }
    deadline = Time::max();
    const share::Packet& packet = **received;
    if (packet.kind == share::Kind::foreign) return failure("is another release of warpglass", "restart it");
    if (packet.kind == share::Kind::refused) return failure("refused: " + packet.text);
    return received;
  }

  FileDescriptor socket;
  Time deadline = now() + kPatienceForHolder;
  bool has_ended = false;
};

}  // namespace

Status follow_counters(std::string_view gpu_uuid, int rate_hz, std::optional<gid_t> group, Mailbox& mailbox,
                       const StopSignal& stop) {
  auto call = HolderCall::make(gpu_uuid, group, {share::Kind::watch, rate_hz});
  if (!call) return call.error();
  if (!call->socket) return Error{};
  std::optional<Time> stopped_at;
  std::optional<Time> covered_until;
  while (!call->has_ended) {
    if (!stopped_at && stop.is_raised()) stopped_at = now();
    const bool awaits_more = covered_until && covered_until < stopped_at && rate_hz != kAtRest;
    if (stopped_at && (!awaits_more || now() > *stopped_at + kPatienceForLastSamples)) return {};
    const auto packet = call->next();
    if (!packet) return packet.error();
    if (!*packet) continue;
    for (Message& message : share::decode(**packet)) {
      if (const auto* reading = std::get_if<Reading>(&message)) covered_until = reading->range.end;
      if (auto* method = std::get_if<Method>(&message); method && !method->name.empty())
        method->name += fmt::format(", shared by process {}", call->pid());
      mailbox.post(std::move(message));
    }
  }
  // So that a holder that keeps hanging up cannot make us spin.
  stop.sleep_until(now() + 20ms);
  return {};
}

Result<FileDescriptor> borrow_counters(std::string_view gpu_uuid, std::optional<gid_t> group) {
  auto call = HolderCall::make(gpu_uuid, group, {share::Kind::borrow});
  if (!call) return call.error();
  while (call->socket && !call->has_ended) {
    const auto packet = call->next();
    if (!packet) return packet.error();
    if (*packet && (*packet)->kind != share::Kind::lent) return call->failure("did not lend them");
    if (*packet) return std::move(call->socket);
  }
  return FileDescriptor{};
}

}  // namespace warpglass
