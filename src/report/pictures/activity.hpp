#pragma once

#include "model/reader.hpp"
#include "report/pictures/figure.hpp"

namespace warpglass::pictures {

// From the start of a device's first work within a range to the end of its last. Empty when it did none.
Result<std::optional<TimeRange>> working_range(const Reader& recording, DeviceId device, TimeRange range);

// The share of each moment that a device spent computing, communicating and copying. Untraced time is a gap.
Result<chart::Chart> activity_chart(const Reader& recording, DeviceId device, TimeRange range, const TimeAxis& axis,
                                    Figure& figure);

}  // namespace warpglass::pictures
