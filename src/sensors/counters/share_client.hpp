#pragma once

#include "sensors/counters/share_protocol.hpp"
#include "sensors/worker.hpp"

namespace warpglass {

// Posts the samples of the warpglass that holds a GPU's counters, until we are stopped or it ends. The error has no
// message when there is no such process.
Status follow_counters(std::string_view gpu_uuid, int rate_hz, std::optional<gid_t> group, Mailbox& mailbox,
                       const StopSignal& stop);

// Returns once the holder has let go, which it does for as long as the descriptor stays open. That is empty when no
// warpglass holds the counters.
Result<FileDescriptor> borrow_counters(std::string_view gpu_uuid, std::optional<gid_t> group);

}  // namespace warpglass
