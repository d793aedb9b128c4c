// A kernel log, as `health --log` reads it.

#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"
#include "report/health_report.hpp"
#include "sensors/faults/fault_log.hpp"

namespace warpglass::fuzz {
namespace {

// Empty when the log is refused.
std::string health_of_log(std::string_view log, std::size_t piece_bytes) {
  SavedLog saved;
  for (std::size_t at = 0; at < log.size(); at += piece_bytes) saved.feed(log.substr(at, piece_bytes));
  const auto machine = saved.finish();
  if (!is_accepted(machine)) return {};
  const MachineHealth health{.machine = *machine, .devices = HealthJudge{}.judge(*machine), .is_saved_log = true};
  require_printable(health_text(health, {}));
  std::string json = machine_json(health);
  require_json(json);
  return json;
}

}  // namespace

void try_kernel_logs(std::string_view input) {
  require(health_of_log(input, input.size()) == health_of_log(input, 7), "a log reads the same in pieces");
}

}  // namespace warpglass::fuzz
