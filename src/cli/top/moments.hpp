#pragma once

#include "base/function_ref.hpp"
#include "cli/top/model.hpp"
#include "model/reader.hpp"

namespace warpglass::top {

// A step at which the recording's samples make at most so many. Fails when its devices have no samples.
Result<Duration> step_for(const Reader& reader, std::int64_t most_steps);

// Turns the samples of a recording into what a monitor would have shown at the end of each step, from the first sample
// on, until told to stop. Steps in which no device has a reading are left out. A reading's origin means nothing.
Status for_each_moment(const Reader& reader, Duration step, FunctionRef<bool(const Moment&)> visit);

}  // namespace warpglass::top
