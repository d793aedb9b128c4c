#pragma once

#include "base/function_ref.hpp"
#include "capture/injection.hpp"
#include "engine/recorder.hpp"

namespace warpglass {

// Those who watch a run, and control it.
struct Audience {
  LiveOutlet* outlet = nullptr;
  std::shared_ptr<debug::Desk> desk;
};

struct RunOptions {
  std::optional<std::string> output;
  InjectionOptions injection;
  RecorderOptions recorder;
  // Called once the program has started, and so threads may be.
  std::function<Audience()> on_started;
};

// Runs a program to its end. `on_recorded` is called when the recording is complete, which with a duration may be long
// before that. Call it before there are threads.
Expected<Ending, StartFailure> run_program(const std::vector<std::string>& command, const RunOptions& options,
                                           const Warn& warn, FunctionRef<void(const Result<Recorded>&)> on_recorded);

}  // namespace warpglass
