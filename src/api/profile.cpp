#include "warpglass/profile.h"

#include <unistd.h>

#include <atomic>

#include "api/boundary.hpp"
#include "api/profile_environment.hpp"
#include "api/recording.hpp"
#include "base/shared_library.hpp"
#include "capture/stacks/stack_sampler.hpp"
#include "engine/inputs.hpp"
#include "engine/profile/recorder_process.hpp"
#include "sensors/counter_rate.hpp"
#include "wire/channel.hpp"

namespace warpglass::api {
namespace {

// The process that has a profile running. A forked child has none.
std::atomic<pid_t> profiling_process = 0;

struct EndProfileTurn {
  void operator()(std::atomic<pid_t>* process) const { *process = 0; }
};
using ProfileTurn = std::unique_ptr<std::atomic<pid_t>, EndProfileTurn>;

Result<std::optional<int>> profile_rate(const std::string& name, int given, int most) {
  if (given < -1 || given > most)
    return Error{name + " must be at most " + std::to_string(most) + ", and not negative"};
  return given == 0 ? std::nullopt : std::optional{std::max(given, 0)};
}

Result<profile::Request> profile_request(const warpglass_profile_options& options) {
  const auto counters = profile_rate("counter_rate_hz", options.counter_rate_hz, kFastestCounterRateHz);
  if (!counters) return counters.error();
  const auto stacks = profile_rate("stack_rate_hz", options.stack_rate_hz, kFastestStackRateHz);
  if (!stacks) return stacks.error();
  if (options.path && *options.path == '\0') return Error{"the profile's path is empty"};
  return profile::Request{options.path ? std::optional<std::string>{options.path} : std::nullopt, *counters, *stacks};
}

// Found when we are loaded: the loader's path may be relative, and the program may change its folder.
const std::string& recorder_executable = *new std::string{
    directory_of(real_path(library_holding(&profiling_process).value_or(""))) + "/../../bin/warpglass"};

}  // namespace
}  // namespace warpglass::api

struct warpglass_profile {  // NOLINT(readability-identifier-naming): the C interface names it.
  warpglass::Status start();
  warpglass::Result<warpglass::Recording> stop();
  void hang_up() const;

  warpglass::api::ProfileTurn turn;
  warpglass::profile::RecorderProcess recorder;
  bool is_temporary = false;
  pid_t process = getpid();
  const warpglass::wire::MarksTable* tracer = nullptr;
  bool records_children = false;
};

warpglass::Status warpglass_profile::start() {
  using namespace warpglass;
  const auto table = api::bring_in_tracer(recorder.variables());
  if (!table) return table.error();
  tracer = *table;
  const std::string& address = recorder.variables().at(wire::kAddressVariable);
  if (const char* const why = tracer->start_profile(address.c_str())) return Error{why};
  if (Status status = recorder.wait_for_counters(); !status) {
    hang_up();
    return status;
  }
  // Under `run`, new processes are that recorder's.
  records_children = !environment_variable(wire::kAddressVariable);
  if (records_children) api::change_variable(wire::kAddressVariable, address);
  return {};
}

void warpglass_profile::hang_up() const {
  tracer->stop_profile();
  if (records_children) warpglass::api::change_variable(warpglass::wire::kAddressVariable, "");
}

warpglass::Result<warpglass::Recording> warpglass_profile::stop() {
  recorder.announce_stop();
  hang_up();
  const warpglass::Status status = recorder.finish();
  auto recording = status ? warpglass::open_inputs({recorder.path()}) : status.error();
  if (is_temporary) unlink(recorder.path().c_str());
  return recording;
}

warpglass_status warpglass_profile_start(const warpglass_profile_options* options, warpglass_profile** profile) {
  using namespace warpglass;
  profile::Request request;
  api::ProfileTurn turn;
  const warpglass_status checked = api::guarded([&]() -> Status {
    if (!profile) return Error{"the place for the profile is null"};
    *profile = nullptr;
    auto given = api::profile_request(api::options_from(options));
    if (!given) return given.error();
    request = std::move(*given);
    if (api::profiling_process.exchange(getpid()) == getpid())
      return Error{"a profile is already running in this process", "stop it first, or name the part with a range"};
    turn.reset(&api::profiling_process);
    return {};
  });
  if (checked != WARPGLASS_OK) return checked;
  bool is_path_bad = false;
  const warpglass_status started = api::guarded(
      [&]() -> Status {
        auto recorder = profile::RecorderProcess::start(api::recorder_executable, request);
        is_path_bad = !recorder && recorder.error().fix == profile::kFixOfBadPath;
        if (!recorder) return recorder.error();
        auto made = std::make_unique<warpglass_profile>(
            warpglass_profile{std::move(turn), std::move(*recorder), !request.path});
        if (Status status = made->start(); !status) return status;
        *profile = made.release();
        return {};
      },
      WARPGLASS_UNAVAILABLE);
  return is_path_bad ? WARPGLASS_BAD_INPUT : started;
}

warpglass_status warpglass_profile_stop(warpglass_profile* profile, warpglass_recording** recording) {
  using namespace warpglass;
  if (recording) *recording = nullptr;
  if (!profile) return api::guarded([]() -> Status { return Error{"the profile is null, or has been stopped"}; });
  if (profile->process != getpid())
    return api::guarded([]() -> Status { return Error{"the profile is that of the process which forked this one"}; });
  const std::unique_ptr<warpglass_profile> owned{profile};
  return api::guarded(
      [&]() -> Status {
        auto rows = profile->stop();
        if (!rows) return rows.error();
        if (recording) *recording = new warpglass_recording{std::move(*rows), "profile"};
        return {};
      },
      WARPGLASS_FAILED);
}
