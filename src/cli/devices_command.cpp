#include <algorithm>

#include "analysis/health/pick.hpp"
#include "cli/command.hpp"
#include "cli/machine_look.hpp"
#include "cli/terminal.hpp"
#include "sensors/cuda_order.hpp"

namespace warpglass::cli {
namespace {

constexpr int kMostPicked = 1024;

// Intel's power and activity, and the CPU's, are differences between two readings.
bool needs_second_round(const MachineSnapshot& machine) {
  const auto has = [&](const auto& test) { return std::any_of(machine.devices.begin(), machine.devices.end(), test); };
  return !has([](const DeviceSnapshot& device) { return device.identity.vendor == Vendor::nvidia; });
}

class DevicesCommand final : public Command {
 public:
  Usage usage() const override {
    return {.name = "devices",
            .summary = "List this machine's GPUs and its CPU, with their sensors and processes",
            .examples = "CUDA_VISIBLE_DEVICES=$(warpglass devices --pick 2) python train.py",
            .most_operands = 0};
  }

  std::vector<Option> options() override {
    return {flag("--json", "Print one JSON document", json_),
            flag("--all", "Show every sensor with its source, and wait 100 ms for those that are rates", all_),
            flag("--opencl", "Load every OpenCL driver, also where that is not likely to add a device", opencl_),
            option("--pick", "N", "Print the N healthiest, least loaded GPUs, as a value for CUDA_VISIBLE_DEVICES",
                   pick_, integer_between(1, kMostPicked))};
  }

  Result<int> run(const std::vector<std::string>&) override {
    if (pick_ && (json_ || all_))
      return Error{"--pick prints only the GPUs' names, so it goes with neither --json nor --all"};
    MonitorOptions options{.opencl = opencl_ ? OpenClUse::always
                                     : pick_ ? OpenClUse::never
                                             : OpenClUse::when_it_may_add_a_device,
                           .is_brief = !all_ && !json_};
    if (const Status root = options.root.check(); !root) return root.error();
    MachineLook look{std::move(options)};
    const MachineHealth& health = look.after_rounds(all_ ? 2 : 1);
    if (pick_) return pick(health, look.has_driver_hung());
    if (needs_second_round(health.machine)) look.after_rounds(2);
    return conclude(json_ ? machine_json(health) : devices_text(health, all_, text_options_for_output()), kDone,
                    look.has_driver_hung());
  }

 private:
  Result<int> pick(const MachineHealth& health, bool has_driver_hung) const {
    const auto picked =
        pick_devices(health.machine, health.devices, PickCriteria::from_environment(*pick_, uuids_in_cuda));
    if (!picked) remark("error", picked.error());
    return conclude(picked ? visible_devices_of(*picked) + "\n" : "", picked ? kDone : kGateFailed, has_driver_hung);
  }

  bool json_ = false;
  bool all_ = false;
  bool opencl_ = false;
  std::optional<int> pick_;
};

}  // namespace

std::unique_ptr<Command> devices_command() { return std::make_unique<DevicesCommand>(); }

}  // namespace warpglass::cli
