#include "engine/profile/recorder_main.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "base/decimal.hpp"
#include "base/local_socket.hpp"
#include "base/proc.hpp"
#include "capture/injection.hpp"
#include "engine/destination.hpp"
#include "engine/recorder.hpp"

namespace warpglass::profile {
namespace {

constexpr int kProgramsSocket = STDIN_FILENO;
constexpr Duration kPatienceWithProgram = std::chrono::seconds{60};
constexpr Duration kPatienceWithCounters = std::chrono::seconds{3};

// The program's pipes and sockets must close when it closes them.
void close_inherited_files() {
  for (const std::string& name : list_directory("/proc/self/fd")) {
    if (const auto file = parse_integer(name); file > STDERR_FILENO) close(static_cast<int>(*file));
  }
}

// A reader takes the journal of any later file of the same name for its own, so no name comes twice.
Result<std::string> temporary_destination() {
  const auto letters = random_letters(16);
  if (!letters) return letters.error();
  umask(S_IRWXG | S_IRWXO);
  const std::string folder = environment_variable("TMPDIR").value_or("/tmp");
  auto path = choose_destination(folder + "/", "warpglass-profile-" + *letters);
  if (!path) return Error{path.error().message, "set TMPDIR to a folder that can be written, or give a path"};
  return path;
}

bool are_counters_starting(const Catalog& catalog) {
  return std::any_of(catalog.sources.begin(), catalog.sources.end(), [](const Source& source) {
    return source.kind == SourceKind::counters && source.method.empty() && source.why.empty();
  });
}

class ProfileRecorder {
 public:
  ProfileRecorder(std::int64_t pid, wire::Listener listener, const std::string& path, const RecorderOptions& options)
      : pid_(pid),
        path_(path),
        recorder_(std::move(listener), path, options, [this](const Error& error) { last_warning_ = error; }) {}

  Status record(const Injection& injection) {
    if (last_warning_) return *last_warning_;
    for (const Error& obstacle : injection.warnings)
      recorder_.catalog().report({ProblemKind::untraced, 1, obstacle.message, obstacle.fix});
    recorder_.step();
    Texts greeting{std::to_string(getpid()), real_path(path_)};
    for (const auto& [name, value] : injection.variables) greeting.insert(greeting.end(), {name, value});
    say(kProgramsSocket, greeting);
    if (Status status = meet_tracer(); !status) return status;
    say(kProgramsSocket, Texts{});

    bool is_told_to_end = false;
    while (!is_told_to_end && has_tracer()) is_told_to_end = signals_.wait(recorder_.step()).has_value();
    if (const auto recorded = recorder_.finish(); !recorded) return recorded.error();
    if (is_told_to_end) return Error{"the profile's recorder was ended by a signal"};
    const auto stop = hear(kProgramsSocket, {});
    if (!stop || !*stop) return Error{"the program closed the profile's socket"};
    return {};
  }

 private:
  bool has_tracer() const { return recorder_.receiver().is_connected(pid_); }

  Status meet_tracer() {
    const auto connected = hear(kProgramsSocket, kPatienceWithProgram);
    if (!connected || !*connected) return Error{"the program's tracer did not connect"};
    recorder_.watch_program(pid_);
    recorder_.step();
    if (!has_tracer()) {
      return Error{"the program's tracer is of another release of warpglass",
                   "start the program without the other's `run` or `env`"};
    }
    for (const Time deadline = now() + kPatienceWithCounters;
         are_counters_starting(recorder_.catalog()) && now() < deadline;) {
      signals_.wait(recorder_.step());
    }
    return {};
  }

  std::int64_t pid_;
  std::string path_;
  SignalInbox signals_;
  std::optional<Error> last_warning_;
  Recorder recorder_;
};

Status record_as_asked(const Texts& request) {
  if (request.size() < 4) return Error{"the library is of another release than its `warpglass`"};
  const std::int64_t pid = parse_integer(request[0]).value_or(0);
  const bool is_temporary = request[1].empty();
  RecorderOptions options;
  if (const auto rate = parse_integer(request[2])) options.sampler.counter_rate_hz = static_cast<int>(*rate);
  if (const auto rate = parse_integer(request[3])) options.stacks.rate_hz = static_cast<int>(*rate);

  auto injection = plan_injection({.opencl = OpenClMethod::layer});
  if (!injection) return injection.error();
  auto listener = wire::Listener::open();
  if (!listener) return listener.error();
  injection->variables[wire::kAddressVariable] = listener->address();
  injection->variables.erase("PYTHONPATH");
  const auto path =
      is_temporary ? temporary_destination() : choose_destination(request[1], program_stem(process_arguments(pid)));
  if (!path) return is_temporary ? path.error() : Error{path.error().message, kFixOfBadPath};

  Status status = ProfileRecorder{pid, std::move(*listener), *path, options}.record(*injection);
  if (!status && is_temporary) unlink(path->c_str());
  return status;
}

}  // namespace

int record_for_program() {
  close_inherited_files();
  // As nobody's child, we are never in the way of a program that waits for all of its own.
  const pid_t child = fork();
  if (child < 0) say(kProgramsSocket, os_error("cannot start the profile's recorder"));
  if (child != 0) return child < 0 ? kOwnFailure : 0;

  const auto request = hear(kProgramsSocket, kPatienceWithProgram);
  const Status status = request && *request ? record_as_asked(**request) : Error{"the program asked for nothing"};
  say(kProgramsSocket, status ? Result<Texts>{Texts{}} : status.error());
  _exit(status ? 0 : kOwnFailure);  // a driver's exit handlers may hang
}

}  // namespace warpglass::profile
