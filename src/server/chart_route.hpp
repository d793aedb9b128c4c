#pragma once

#include "server/routes.hpp"

namespace warpglass {

namespace feed {
class Feed;
}

// Adds /chart.webp and /chart.png, which draw the series of one of the feeds. With `wall_clock`, times are in UTC.
void add_chart_routes(const std::vector<feed::Feed*>& feeds, bool wall_clock, SiteContent& content);

}  // namespace warpglass
