#pragma once

#include "sensors/counters/share_protocol.hpp"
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

struct CounterOptions {
  CounterOptions(int rate = 1000) : rate_hz(rate) {}

  int rate_hz;  // 0 leaves the hardware counters alone
  // For a process that is always on. It rests until another asks for a rate, and waits for counters that are taken.
  bool is_standing = false;
  std::optional<gid_t> group = group_from_environment();
};

// Posts the GPU's counters until it is stopped, by the best method that works: another warpglass's samples, CUPTI's
// PM sampling, then NVML's GPM. Failing all, it says that NVML's utilisation, which is among the sensors, is all that
// there is.
void sample_counters(const Gpu& gpu, const CounterOptions& options, const CuptiHint& hint, Mailbox& mailbox,
                     const StopSignal& stop);

}  // namespace warpglass
