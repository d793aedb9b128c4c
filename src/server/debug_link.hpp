#pragma once

#include <memory>

#include "engine/debug/desk.hpp"
#include "server/feed/debug_channel.hpp"

namespace warpglass {

namespace feed {
class Feed;
}

// Joins a feed's debug channel to a debugger's desk. Make it before the first viewer, and keep it, within the life of
// the feed, until the server has gone.
class DebugLink final : public feed::DebugChannel {
 public:
  explicit DebugLink(feed::Feed& feed);
  DebugLink(const DebugLink&) = delete;
  DebugLink& operator=(const DebugLink&) = delete;
  ~DebugLink() override;

  const std::shared_ptr<debug::Desk>& desk() const { return desk_; }
  void command(std::string json, Reply reply) override;

 private:
  std::shared_ptr<debug::Desk> desk_ = std::make_shared<debug::Desk>();
};

}  // namespace warpglass
