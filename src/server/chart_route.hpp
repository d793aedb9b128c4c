#pragma once

#include "server/routes.hpp"

namespace warpglass {

namespace feed {
class Feed;
}

// Adds /chart.webp and /chart.png, which draw the series of one of the feeds. A machine's times are in UTC.
void add_chart_routes(const std::vector<feed::Feed*>& feeds, bool is_machine, SiteContent& content);

}  // namespace warpglass
