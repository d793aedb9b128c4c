#pragma once

#include "sensors/mailbox.hpp"
#include "sensors/nvml/gpu.hpp"
#include "sensors/worker.hpp"

namespace warpglass {

// Posts the GPU's utilisation, power, energy, temperature, clocks, memory and throttle reasons until it is stopped or
// the GPU is lost.
void sample_sensors(const Gpu& gpu, Mailbox& mailbox, const StopSignal& stop);

}  // namespace warpglass
