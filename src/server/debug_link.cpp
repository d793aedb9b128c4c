#include "server/debug_link.hpp"

#include "server/debug_json.hpp"
#include "server/feed/feed.hpp"

namespace warpglass {

DebugLink::DebugLink(feed::Feed& feed) {
  feed.attach(*this);
  desk_->show_to([&feed, announced = std::string{}](const debug::State& state) mutable {
    std::string json = debug_state_json(state, feed.origin());
    if (json != announced) feed.announce_debug(announced = std::move(json));
  });
}

DebugLink::~DebugLink() { desk_->show_to({}); }

void DebugLink::command(std::string json, Reply reply) {
  auto request = read_debug_request(json);
  if (!request) return reply(debug_result_json(request.error()));
  desk_->ask(std::move(*request),
             [answer = std::move(reply)](const Status& status) { answer(debug_result_json(status)); });
}

}  // namespace warpglass
