#pragma once

#include "net/websocket.hpp"
#include "server/market/shared_chart.hpp"

namespace warpglass {

// Sends a chart's frames down a socket, and takes changes of view from it. With a `window`, at most so many frames go
// unacknowledged, and a slow viewer gets the newest frame rather than every one.
std::unique_ptr<net::SocketListener> make_chart_viewer(SharedChart& chart, const Viewpoint& viewpoint,
                                                       std::optional<int> window,
                                                       const std::shared_ptr<net::WebSocket>& socket);

}  // namespace warpglass
