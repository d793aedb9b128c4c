#pragma once

#include "sensors/mailbox.hpp"
#include "sensors/worker.hpp"

namespace warpglass {

// Posts the CPU use of a process and its descendants until it is stopped or they have all gone.
void sample_cpu(std::int64_t pid, Mailbox& mailbox, const StopSignal& stop);

}  // namespace warpglass
