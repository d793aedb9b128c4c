#pragma once

#include "analysis/kernels/kernel_facts.hpp"

namespace warpglass {

// What `warpglass probe` measured, else the card's rated figures, else what its SMs can do at the sampled clock.
Peaks peaks_of(const Device& device, std::optional<double> sm_clock_hz);

// How many times as fast as its FP32 cores the device's tensor cores are with 16-bit inputs. Empty if it has none.
std::optional<double> tensor_core_advantage(const Device& device);

// From the kernel's counters and its operators' shapes. Empty when it has neither.
std::optional<Roofline> roofline_of(const Kernel& kernel, const Peaks& peaks);

}  // namespace warpglass
