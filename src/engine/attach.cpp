#include "engine/attach.hpp"

#include "base/proc.hpp"
#include "base/text.hpp"
#include "capture/signal_inbox.hpp"
#include "engine/destination.hpp"

namespace warpglass {
namespace {

constexpr Duration kWakeInterval = std::chrono::seconds{1};

bool is_running(std::int64_t pid, std::int64_t start_ticks) {
  const auto stat = process_stat(pid);
  return stat && !stat->has_ended && stat->start_ticks == start_ticks;
}

// Gives whether any has a tracer to wake.
bool wake_tracers(const Receiver& receiver, const std::vector<std::int64_t>& pids) {
  bool has_any = false;
  for (const std::int64_t pid : pids)
    has_any |= receiver.is_connected(pid) || wire::ring_doorbell(pid, receiver.address());
  return has_any;
}

Problem no_tracer(const std::vector<std::string>& command, bool has_doorbell) {
  if (has_doorbell)
    return {ProblemKind::untraced, 1,
            "the program's tracer did not answer: another recorder has it, or the program is stopped"};
  return {ProblemKind::untraced, 1, "no tracer was there to wake, so kernels were not recorded",
          "warpglass env -- " + (command.empty() ? "COMMAND" : shell_command(command))};
}

}  // namespace

Result<Recorded> record_running(std::optional<std::int64_t> pid, const std::optional<std::string>& output,
                                const RecorderOptions& options, const Warn& warn) {
  const std::int64_t start_ticks = pid ? process_stat(*pid).value_or(ProcessStat{}).start_ticks : 0;
  if (pid && !is_running(*pid, start_ticks)) return Error{"no process has the id " + std::to_string(*pid)};
  const std::vector<std::string> command = pid ? process_arguments(*pid) : std::vector<std::string>{};
  auto listener = wire::Listener::open();
  if (!listener) return listener.error();
  const auto path = choose_destination(output, program_stem(command));
  if (!path) return path.error();

  const SignalInbox signals;
  Recorder recorder{std::move(*listener), *path, options, warn};
  if (pid) recorder.watch_program(*pid);
  recorder.watch_all_devices();
  bool has_doorbell = false;
  for (Time next_wake; !recorder.is_over() && (!pid || is_running(*pid, start_ticks));) {
    if (now() >= next_wake) {
      has_doorbell |= wake_tracers(recorder.receiver(), pid ? family_of(*pid) : all_pids());
      next_wake = now() + kWakeInterval;
    }
    if (signals.wait(recorder.step())) break;
  }
  if (!recorder.receiver().has_heard_from_tracer() && recorder.catalog().count_of(ProblemKind::untraced) == 0) {
    recorder.catalog().report(no_tracer(command, has_doorbell));
  }
  return recorder.finish();
}

}  // namespace warpglass
