#include "engine/run.hpp"

#include <unistd.h>

#include <future>

#include "capture/wrappers.hpp"
#include "engine/destination.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;

// Workers often end just after their parent.
constexpr Duration kPatienceForChildren = 2s;

void record_lingering_children(Recorder& recorder, Program& program) {
  const Time deadline = now() + kPatienceForChildren;
  for (Duration pause = recorder.step(); recorder.receiver().connection_count() > 0; pause = recorder.step()) {
    if (pause > Duration{} && now() > deadline) {
      return recorder.catalog().report({ProblemKind::truncated, 1,
                                        "traced processes outlived the program, and were not recorded to their end",
                                        "make the program wait for them"});
    }
    program.wait(pause);
  }
}

void note_ending(Recorder& recorder, ProcessId program, const Ending& ending) {
  Catalog& catalog = recorder.catalog();
  catalog.processes.edit(program).exit_code = ending.code;
  catalog.processes.edit(program).exit_signal = ending.signal;
  if (ending.signal && catalog.count_of(ProblemKind::truncated) == 0) {
    catalog.report({ProblemKind::truncated, 1, "the program was ended by a signal, so its run is cut short"});
  }
}

void remove_if_empty(const std::string& path) {
  if (const auto start = read_file(path, 1); start && start->empty()) unlink(path.c_str());
}

Result<Recorded> record(Program& program, Recorder& recorder, const std::vector<Error>& obstacles) {
  const ProcessId id = recorder.watch_program(program.pid());
  for (const Error& obstacle : obstacles)
    recorder.catalog().report({ProblemKind::untraced, 1, obstacle.message, obstacle.fix});
  while (!recorder.is_over()) {
    if (const auto ending = program.wait(recorder.step())) {
      record_lingering_children(recorder, program);
      note_ending(recorder, id, *ending);
      break;
    }
  }
  return recorder.finish();
}

}  // namespace

Expected<Ending, StartFailure> run_program(const std::vector<std::string>& command, const RunOptions& options,
                                           const Warn& warn, FunctionRef<void(const Result<Recorded>&)> on_recorded) {
  auto injection = plan_injection(options.injection);
  if (!injection) return StartFailure{injection.error()};
  auto listener = wire::Listener::open();
  if (!listener) return StartFailure{listener.error()};
  injection->variables[wire::kAddressVariable] = listener->address();
  if (options.recorder.delay > Duration{}) injection->variables[wire::kPausedVariable] = "1";
  if (auto warning = wrapper_warning(command, installation_folder()))
    injection->warnings.push_back(std::move(*warning));
  const auto path = choose_destination(options.output, program_stem(command));
  if (!path) return StartFailure{path.error()};

  auto program = std::make_unique<Program>();
  if (auto failure = program->start(command, injection->variables)) {
    if (*path != options.output) remove_if_empty(*path);
    return *failure;
  }
  std::optional<Result<Recorded>> recorded;
  try {
    const Audience audience = options.on_started ? options.on_started() : Audience{};
    RecorderOptions chosen = options.recorder;
    chosen.debug.desk = audience.desk;
    Recorder recorder{std::move(*listener), *path, chosen, warn, audience.outlet};
    recorded = record(*program, recorder, injection->warnings);
  } catch (const std::exception& exception) {
    recorded = Error{std::string("the recorder stopped: ") + exception.what()};
  }

  std::optional<Ending> ending = program->wait({});
  if (ending) program.reset();  // from here Ctrl-C is for us
  // On a thread, so that a program that runs on still gets its signals.
  const auto reporting = std::async(std::launch::async, [&] { on_recorded(*recorded); });
  while (!ending) ending = program->wait(1s);
  return *ending;
}

}  // namespace warpglass
