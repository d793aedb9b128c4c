#pragma once

#include "model/reader.hpp"

namespace warpglass {

// A series at even steps, as a transform needs it. An amount or a running total becomes its rate for each second.
struct EvenSeries {
  Time start;
  Duration step{};
  std::vector<double> values;  // none for a series with fewer than two readings
  double bridged_share = 0;    // of the time, in gaps of many steps between readings
};

// The step is the usual time between readings, or as much longer as it takes to stay within `most` values, each of
// which is then the mean over its step.
Result<EvenSeries> even_series(const Reader& reader, SeriesId series, TimeRange range, std::size_t most);

}  // namespace warpglass
