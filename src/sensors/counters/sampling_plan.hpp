#pragma once

#include <string_view>

#include "base/time.hpp"
#include "sensors/counters/cupti_abi.hpp"

namespace warpglass {

// The sizes and times that suit one rate on one chip.
struct SamplingPlan {
  int rate_hz = 0;
  cupti::Trigger trigger{};
  std::uint64_t interval = 0;  // in the trigger's unit
  Duration sample_period{};
  Duration poll_period{};
  std::uint32_t image_samples = 0;
  std::size_t hardware_buffer_bytes = 0;
};

// For the counters of a GPU that nobody is watching: a few metrics, slowly, at a small cost to the CPU.
inline constexpr int kAtRest = 0;

SamplingPlan plan_sampling(std::string_view chip, int rate_hz);

}  // namespace warpglass
