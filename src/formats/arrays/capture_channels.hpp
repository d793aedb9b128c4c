#pragma once

#include <span>

#include "formats/arrays/number_array.hpp"
#include "formats/captures/capture.hpp"

namespace warpglass::formats {

struct CaptureChannels {
  NumberArray samples;  // a row for each channel
  std::vector<Error> warnings;
};

// Every channel of each capture, and of each recording of a collection, over the range that `select_samples` gives.
// They are cut to the shortest.
Result<CaptureChannels> read_capture_channels(std::span<const std::string> paths, const CaptureOptions& options,
                                              std::string_view start, std::string_view length,
                                              std::size_t most_floats = kMostArrayFloats);

}  // namespace warpglass::formats
