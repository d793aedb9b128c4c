#pragma once

#include <functional>
#include <string>

namespace warpglass::feed {

// Carries out the commands of the debug channel. Only viewers with the full token reach it.
class DebugChannel {
 public:
  // Takes the `result`, as JSON. Call it once, from any thread.
  using Reply = std::function<void(std::string_view)>;

  virtual ~DebugChannel() = default;

  // On the server's thread, so it must not wait.
  virtual void command(std::string json, Reply reply) = 0;
};

}  // namespace warpglass::feed
