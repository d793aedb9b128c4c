#include "net/websocket.hpp"

#include "base/text.hpp"

namespace warpglass::net {

SocketMessage text_message(std::string text) { return {std::make_shared<std::string>(std::move(text)), false}; }
SocketMessage binary_message(std::string bytes) { return {std::make_shared<std::string>(std::move(bytes)), true}; }

void WebSocket::send(SocketMessage message) {
  const std::lock_guard lock{mutex_};
  if (!wake_ || farewell_ || has_overflowed_) return;
  has_overflowed_ = queued_bytes_ > most_queued_bytes_;
  queued_bytes_ += message.bytes->size();
  queue_.push_back(std::move(message));
  if (queue_.size() == 1 || has_overflowed_) wake_();
}

void WebSocket::close(CloseCode code, std::string_view reason) {
  // A control frame has room for 123 bytes, and a character may take four.
  constexpr std::size_t kMostReasonBytes = 123;
  const std::lock_guard lock{mutex_};
  if (!wake_ || farewell_) return;
  const std::string text = repaired_utf8(reason);
  farewell_ = {code, text.size() <= kMostReasonBytes ? text : shortened(text, kMostReasonBytes / 4)};
  wake_();
}

std::size_t WebSocket::queued_bytes() const {
  const std::lock_guard lock{mutex_};
  return queued_bytes_;
}

bool WebSocket::is_connected() const {
  const std::lock_guard lock{mutex_};
  return wake_ != nullptr;
}

void WebSocket::attach(std::function<void()> wake) {
  const std::lock_guard lock{mutex_};
  wake_ = std::move(wake);
}

void WebSocket::detach() {
  const std::lock_guard lock{mutex_};
  wake_ = nullptr;
  queue_.clear();
  queued_bytes_ = 0;
}

bool WebSocket::has_overflowed() const {
  const std::lock_guard lock{mutex_};
  return has_overflowed_;
}

WebSocket::Next WebSocket::next() const {
  const std::lock_guard lock{mutex_};
  if (!wake_) return {};
  return queue_.empty() ? Next{.farewell = farewell_} : Next{.message = queue_.front()};
}

void WebSocket::pop() {
  const std::lock_guard lock{mutex_};
  if (queue_.empty()) return;
  queued_bytes_ -= queue_.front().bytes->size();
  queue_.pop_front();
}

}  // namespace warpglass::net
