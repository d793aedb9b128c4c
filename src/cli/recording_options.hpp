#pragma once

// What `run`, `record` and `env` have in common.

#include "capture/injection.hpp"
#include "cli/command.hpp"
#include "engine/recorder.hpp"

namespace warpglass::cli {

std::vector<Option> recorder_options(std::optional<std::string>& output, RecorderOptions& target);
std::vector<Option> injection_options(InjectionOptions& target);

void warn(const Error& error);
// The verdict and the next command, on standard error.
Status show_recorded(const Result<Recorded>& recorded);

}  // namespace warpglass::cli
