#include "sensors/counters/counter_share.hpp"

#include <algorithm>

#include "base/local_socket.hpp"
#include "sensors/counter_rate.hpp"
#include "sensors/counters/sampling_plan.hpp"

namespace warpglass {
namespace {

constexpr Duration kPatienceForRequest = std::chrono::seconds{5};

void refuse(const FileDescriptor& socket, std::string why) {
  share::send(socket.get(), {.kind = share::Kind::refused, .text = std::move(why)});
}

}  // namespace

CounterShare::CounterShare(std::string_view gpu_uuid, std::optional<gid_t> group)
    : name_(share::socket_name(gpu_uuid)), group_(group), listener_(listen_locally(name_)) {}

void CounterShare::accept_callers() {
  for (std::size_t accepted = 0; accepted < kMostCallers; ++accepted) {
    FileDescriptor socket = accept_locally(listener_.get());
    if (!socket) return;
    if (!share::is_trusted(socket.get(), group_)) {
      refuse(socket, "it shares only with its own user and its --counter-group");
    } else if (callers_.size() >= kMostCallers) {
      refuse(socket, "it has too many callers");
    } else {
      callers_.push_back({std::move(socket), now()});
    }
  }
}

bool CounterShare::hear(Caller& caller) {
  const auto received = share::receive(caller.socket.get());
  if (!received) return false;
  if (!*received) return caller.request || now() - caller.since < kPatienceForRequest;
  const share::Packet& packet = **received;
  if (caller.request || (packet.kind != share::Kind::watch && packet.kind != share::Kind::borrow)) {
    refuse(caller.socket, "it did not understand the request");
    return false;
  }
  caller.request = packet.kind;
  if (packet.kind == share::Kind::watch)
    caller.rate_hz = static_cast<int>(std::clamp<std::int64_t>(packet.number, kAtRest, kFastestCounterRateHz));
  return true;
}

void CounterShare::listen() {
  if (!listener_) listener_ = listen_locally(name_);
  if (listener_) accept_callers();
  callers_.remove_if([](Caller& caller) { return !hear(caller); });
}

int CounterShare::wanted_rate_hz() const {
  int highest = kAtRest;
  for (const Caller& caller : callers_) highest = std::max(highest, caller.rate_hz);
  return highest;
}

std::optional<std::int64_t> CounterShare::borrower_pid() const {
  for (const Caller& caller : callers_) {
    if (caller.request == share::Kind::borrow) return peer_of(caller.socket.get()).pid;
  }
  return std::nullopt;
}

void CounterShare::admit_watchers() {
  for (Caller& caller : callers_) {
    if (caller.request != share::Kind::watch || std::exchange(caller.is_served, true)) continue;
    for (const share::Packet& packet : introduction_) share::send(caller.socket.get(), packet);
  }
}

void CounterShare::confirm_loans() {
  for (Caller& caller : callers_) {
    if (caller.request == share::Kind::borrow && !std::exchange(caller.is_served, true))
      share::send(caller.socket.get(), {share::Kind::lent});
  }
}

void CounterShare::publish(std::span<const Message> messages) {
  for (const share::Packet& packet : share::encode(messages)) {
    if (packet.kind == share::Kind::method) introduction_.clear();
    if (packet.kind == share::Kind::method || packet.kind == share::Kind::absence) introduction_.push_back(packet);
    for (const Caller& caller : callers_) {
      if (caller.request == share::Kind::watch && caller.is_served) share::send(caller.socket.get(), packet);
    }
  }
}

}  // namespace warpglass
