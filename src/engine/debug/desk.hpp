#pragma once

#include <functional>
#include <mutex>

#include "engine/debug/state.hpp"

namespace warpglass::debug {

// Where a server's threads meet the recorder's. Any thread may call it, and none waits for another.
class Desk {
 public:
  using Reply = std::function<void(const Status&)>;
  struct Ticket {
    Request request;
    Reply reply;
  };

  // The reply comes once, mostly from the recorder's thread.
  void ask(Request request, Reply reply);
  // It is called from the recorder's thread, ten times a second at most, whether or not the state has changed.
  void show_to(std::function<void(const State&)> viewer);

  // For the debugger.
  std::vector<Ticket> take();
  void show(const State& state);
  // Refuses what waits, and all that comes later.
  void close();

 private:
  std::mutex mutex_;
  std::vector<Ticket> tickets_;
  bool is_closed_ = false;
  std::mutex viewer_mutex_;
  std::function<void(const State&)> viewer_;
};

}  // namespace warpglass::debug
