#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/command.hpp"
#include "cli/machine_look.hpp"
#include "formats/io/input.hpp"
#include "sensors/faults/fault_log.hpp"

namespace warpglass::cli {
namespace {

constexpr int kMostExpected = 1024;

// A binary file would otherwise pass as a log with no faults. A crash may leave zeros in a real one.
bool is_text(std::string_view start) {
  constexpr std::size_t kLooked = 1024;
  start = start.substr(0, kLooked);
  const auto controls = std::count_if(start.begin(), start.end(), [](unsigned char byte) {
    return (byte > 0 && byte < '\a') || (byte > '\r' && byte < '\x1b');
  });
  return static_cast<std::size_t>(controls) * 100 <= start.size();
}

Result<MachineHealth> judge_saved_log(const std::string& path) {
  auto input = formats::Input::open(path == "-" ? "/dev/stdin" : path);
  if (!input) return input.error();
  if (!is_text(input->window())) {
    return Error{path + " is not a text file",
                 "give the output of dmesg or journalctl -k, plain or gzipped; - is standard input"};
  }
  SavedLog log;
  do {
    log.feed(input->window());
    input->consume(input->window().size());
  } while (input->extend());
  if (!input->status()) return input->status().error().while_doing(path);
  auto machine = log.finish();
  if (!machine) return machine.error().while_doing(path);
  if (!input->damage().empty())
    machine->notices.push_back({fmt::format("{} was read only in part: {}", path, input->damage())});
  std::vector<DeviceHealth> devices = HealthJudge{}.judge(*machine);
  return MachineHealth{.machine = std::move(*machine), .devices = std::move(devices), .is_saved_log = true};
}

class HealthCommand final : public Command {
 public:
  Usage usage() const override {
    return {.name = "health",
            .summary = "Judge each device, and say what to do about a sick one. Exits 1 on critical, offline or error",
            .examples = "warpglass health --expect 8\nsudo dmesg | warpglass health --kernel-log -",
            .most_operands = 0};
  }

  std::vector<Option> options() override {
    return {
        flag("--json", "Print one JSON document", json_),
        option("--kernel-log", "FILE", "Diagnose a saved dmesg or journal, instead of this machine", kernel_log_,
               some_text),
        option("--duration", "TIME", "Watch for so long, to see error rates and compare twins; try 40s", duration_,
               parse_duration),
        option("--expect", "N", "Fail unless there are at least N GPUs", expected_, integer_between(1, kMostExpected))};
  }

  Result<int> run(const std::vector<std::string>&) override {
    if (kernel_log_) {
      if (duration_ || expected_)
        return Error{"--duration and --expect are about this machine, so they do not go with --kernel-log"};
      const auto health = judge_saved_log(*kernel_log_);
      return health ? show(*health, false) : health.error();
    }
    MonitorOptions options{.opencl = OpenClUse::never};
    if (const Status root = options.root.check(); !root) return root.error();
    MachineLook look{std::move(options)};
    look.after_rounds(2);
    MachineHealth health = look.after(duration_.value_or(Duration{}));
    check_count(health);
    return show(health, look.has_driver_hung());
  }

 private:
  void check_count(MachineHealth& health) const {
    const auto& devices = health.machine.devices;
    const auto found = std::count_if(devices.begin(), devices.end(), [](const DeviceSnapshot& device) {
      return device.identity.kind == DeviceKind::gpu && device.state != DeviceState::unreachable;
    });
    if (found >= expected_.value_or(0)) return;
    health.failures.push_back({fmt::format("{} expected, and {} found", count_of(*expected_, "GPU is", "GPUs are"),
                                           count_of(found, "was", "were")),
                               "see warpglass doctor, and lspci for what is on the bus"});
  }

  Result<int> show(const MachineHealth& health, bool has_driver_hung) const {
    return conclude(json_ ? machine_json(health) : health_text(health, text_options_for_output()),
                    is_unfit(health.status()) ? kGateFailed : kDone, has_driver_hung);
  }

  bool json_ = false;
  std::optional<std::string> kernel_log_;
  std::optional<Duration> duration_;
  std::optional<int> expected_;
};

}  // namespace

std::unique_ptr<Command> health_command() { return std::make_unique<HealthCommand>(); }

}  // namespace warpglass::cli
