#include "engine/debug/desk.hpp"

namespace warpglass::debug {
namespace {

constexpr std::size_t kMostTickets = 256;
constexpr const char* kClosedMessage = "the recording has ended, so there is nothing to control";

}  // namespace

void Desk::ask(Request request, Reply reply) {
  std::unique_lock lock{mutex_};
  if (!is_closed_ && tickets_.size() < kMostTickets) return tickets_.push_back({std::move(request), std::move(reply)});
  const Error refusal{is_closed_ ? kClosedMessage : "the recorder has too many requests waiting"};
  lock.unlock();
  reply(refusal);
}

std::vector<Desk::Ticket> Desk::take() {
  const std::scoped_lock lock{mutex_};
  return std::exchange(tickets_, {});
}

void Desk::close() {
  {
    const std::scoped_lock lock{mutex_};
    is_closed_ = true;
  }
  for (const Ticket& ticket : take()) ticket.reply(Error{kClosedMessage});
}

void Desk::show_to(std::function<void(const State&)> viewer) {
  const std::scoped_lock lock{viewer_mutex_};
  viewer_ = std::move(viewer);
}

void Desk::show(const State& state) {
  const std::scoped_lock lock{viewer_mutex_};
  if (viewer_) viewer_(state);
}

}  // namespace warpglass::debug
