#pragma once

#include "engine/recorder.hpp"

namespace warpglass {

// Records a running process and its descendants or, with no pid, the whole machine: until the duration has passed, the
// process has ended, or we are interrupted. Wakes the tracers of programs that were started with `warpglass env`.
Result<Recorded> record_running(std::optional<std::int64_t> pid, const std::optional<std::string>& output,
                                const RecorderOptions& options, const Warn& warn);

}  // namespace warpglass
