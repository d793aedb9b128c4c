#pragma once

#include "report/pictures.hpp"
#include "report/pictures/figure.hpp"

namespace warpglass::pictures {

// A chart for each unit, all over the same time. None when no series was asked for by name and there is none.
Result<std::vector<chart::Chart>> series_charts(const Reader& recording, const SeriesSelection& selection,
                                                Figure& figure);

// The part of the selection's range that its `from` and `to` leave.
Result<TimeRange> selected_range(const SeriesSelection& selection, Time origin);

// "GPU 0", or "node7 GPU 0" where there are several hosts.
std::string device_label(const Catalog& catalog, DeviceId device);

}  // namespace warpglass::pictures
