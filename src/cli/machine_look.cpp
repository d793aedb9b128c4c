#include "cli/machine_look.hpp"

#include <unistd.h>

#include <algorithm>
#include <thread>

#include "cli/command.hpp"
#include "cli/terminal.hpp"

namespace warpglass::cli {

void MachineLook::judge() {
  health_.machine = monitor_.snapshot();
  health_.devices = judge_.judge(health_.machine);
}

const MachineHealth& MachineLook::after_rounds(int rounds) {
  has_answered_ = monitor_.wait_for_rounds(rounds, start_ + kLongestWaitForDevices);
  judge();
  health_.failures.clear();
  if (!has_answered_) health_.failures.push_back(silent_driver());
  return health_;
}

const MachineHealth& MachineLook::after(Duration duration) {
  while (now() < start_ + duration) {
    std::this_thread::sleep_for(std::min<Duration>(start_ + duration - now(), std::chrono::seconds{1}));
    judge();
  }
  return health_;
}

bool MachineLook::has_driver_hung() const {
  const auto& devices = health_.machine.devices;
  return !has_answered_ || std::any_of(devices.begin(), devices.end(),
                                       [](const auto& device) { return device.state == DeviceState::stale; });
}

TextOptions text_options_for_output() {
  return {.width = terminal_width(STDOUT_FILENO), .colour = wants_colour(STDOUT_FILENO)};
}

Result<int> conclude(std::string_view output, int status, bool has_driver_hung) {
  const Status printed = print(output);
  if (has_driver_hung) _exit(printed ? status : kBadInput);
  return printed ? Result<int>{status} : printed.error();
}

}  // namespace warpglass::cli
