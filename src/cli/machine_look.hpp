#pragma once

// What `devices`, `health` and `doctor` share.

#include "report/health_report.hpp"
#include "sensors/monitor.hpp"

namespace warpglass::cli {

// One look at the machine, which may last a while.
class MachineLook {
 public:
  explicit MachineLook(MonitorOptions options) : monitor_(std::move(options)) {}

  // Waits until each device has been read so many times, or its driver has been given up on, and judges it.
  const MachineHealth& after_rounds(int rounds);
  // Goes on judging for so long, to see rates and lasting conditions.
  const MachineHealth& after(Duration duration);

  bool has_driver_hung() const;

 private:
  void judge();

  Monitor monitor_;
  HealthJudge judge_;
  Time start_ = now();
  bool has_answered_ = true;
  MachineHealth health_;
};

TextOptions text_options_for_output();

// Prints, and gives the status. Where a thread is stuck in a driver it ends the process there and then, since that
// driver's exit handlers could wait for the thread.
Result<int> conclude(std::string_view output, int status, bool has_driver_hung);

}  // namespace warpglass::cli
