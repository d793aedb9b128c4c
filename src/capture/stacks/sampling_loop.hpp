#pragma once

#include "capture/stacks/job_thread.hpp"

namespace warpglass::stacks {

struct Request {
  enum class Kind : std::uint8_t { watch, prefer, forget };

  Kind kind{};
  ProcessId process{};
  std::int64_t pid = 0;
  std::int64_t start_ticks = 0;  // 0 when not known
  std::int64_t tid = 0;
};

// The body of the thread that samples. It lowers the rate when the samples would take too much of a core.
void sample_processes(JobThread<Request>& thread, Outbox& outbox, int rate_hz);

}  // namespace warpglass::stacks
