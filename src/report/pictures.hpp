#pragma once

#include <string>
#include <vector>

#include "analysis/analysis.hpp"
#include "base/wall_clock.hpp"
#include "chart/options.hpp"
#include "model/reader.hpp"

namespace warpglass {

struct SeriesSelection {
  // Names of series, such as "power_watts". Each unit gets a panel. When empty, the most telling that were recorded.
  std::vector<std::string> names;
  std::optional<std::int64_t> device;  // its index; otherwise a line for each device
  TimeRange range;                     // on the recording's clock; by default all that was sampled
  std::optional<Duration> from;        // of that range, only this part, counted from the start of the recording
  std::optional<Duration> to;
  std::optional<Duration> last;     // and of that, only the end
  std::optional<ClockPair> clocks;  // to label the axis in UTC, rather than from the recording's start
  std::string title;
  std::optional<Time> moment;  // marked on the chart
};

// A recording's series over time, as an image file. A name that it lacks is an error that lists those it has.
Result<std::string> series_picture(const Reader& recording, const SeriesSelection& selection,
                                   const chart::Options& options);

// The verdict: where the time went, the devices' work over time, the top kernels and, with counters, the roofline.
Result<std::string> verdict_picture(const Reader& recording, const Analysis& analysis, const chart::Options& options);

}  // namespace warpglass
