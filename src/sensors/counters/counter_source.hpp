#pragma once

#include "sensors/mailbox.hpp"
#include "sensors/nvml/gpu.hpp"
#include "sensors/worker.hpp"

namespace warpglass {

// Where the profiled program found its CUPTI, which may become known only after the counters have started.
class CuptiHint {
 public:
  void set(const std::string& path) {
    const std::lock_guard lock{mutex_};
    path_ = path;
  }
  std::string get() const {
    const std::lock_guard lock{mutex_};
    return path_;
  }

 private:
  mutable std::mutex mutex_;
  std::string path_;
};

// Posts the GPU's counters until it is stopped, by the best method that works: CUPTI's PM sampling, then NVML's GPM.
// Failing both, it says that NVML's utilisation, which is among the sensors, is all that there is.
void sample_counters(const Gpu& gpu, int rate_hz, const CuptiHint& hint, Mailbox& mailbox, const StopSignal& stop);

}  // namespace warpglass
