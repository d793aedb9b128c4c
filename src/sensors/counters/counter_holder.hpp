#pragma once

#include "sensors/counters/counter_share.hpp"
#include "sensors/counters/cupti.hpp"
#include "sensors/worker.hpp"

namespace warpglass {

inline constexpr std::string_view kInMidRun = "in mid-run";

// Samples one GPU with CUPTI until it is stopped, for the mailbox and for the share's watchers, and lets go while there
// is a borrower. At `kAtRest` it follows the rate that watchers ask for; at any other they get that one, so that they
// put no gap in the holder's own recording. `device` is CUDA's ordinal.
Status hold_counters(const cupti::Api& api, std::size_t device, int rate_hz, CounterShare& share, Mailbox& mailbox,
                     const StopSignal& stop);

}  // namespace warpglass
