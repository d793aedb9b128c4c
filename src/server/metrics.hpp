#pragma once

#include "engine/watch/watch.hpp"
#include "server/exposition.hpp"

namespace warpglass {

// These are open to whoever can reach the port, so they name programs and never their arguments.
void add_metrics(const WatchView& view, Exposition& out);
// NVIDIA's GPUs again, with dcgm-exporter's names, units and labels.
void add_dcgm_metrics(const MachineSnapshot& machine, Exposition& out);

}  // namespace warpglass
