#pragma once

#include <atomic>

#include "server/feed/messages.hpp"

namespace warpglass::feed {

// The way to one client. Any thread may use it.
class Viewer {
 public:
  Viewer(std::shared_ptr<net::WebSocket> socket, bool may_control)
      : socket_(std::move(socket)), may_control_(may_control) {}

  net::WebSocket& socket() const { return *socket_; }
  bool may_control() const { return may_control_; }

  void send(std::string text) const { socket_->send(net::text_message(std::move(text))); }
  // After the names, shapes and stacks that it lacks.
  void send(const Outgoing& outgoing, const Catalog& catalog) {
    const std::lock_guard lock{mutex_};
    if (auto introduction = acquaintance_.introduce(outgoing.references, catalog)) send(std::move(*introduction));
    socket_->send(outgoing.message);
  }

  std::atomic<int> unanswered = 0;

 private:
  std::shared_ptr<net::WebSocket> socket_;
  bool may_control_;
  std::mutex mutex_;
  Acquaintance acquaintance_;
};

}  // namespace warpglass::feed
