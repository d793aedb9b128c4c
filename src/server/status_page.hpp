#pragma once

#include "engine/watch/watch.hpp"

namespace warpglass {

// Plain HTML with no script, which reloads itself.
std::string status_page(const WatchView& view, const DayHistory& day);
// Its tables alone.
std::string status_sections(const WatchView& view, const DayHistory& day);

}  // namespace warpglass
