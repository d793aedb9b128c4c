#pragma once

#include <string_view>

#include "base/time.hpp"
#include "sensors/counters/cupti_abi.hpp"

namespace warpglass {

// The sizes and times that suit one rate on one chip.
struct SamplingPlan {
  cupti::Trigger trigger{};
  std::uint64_t interval = 0;  // in the trigger's unit
  Duration sample_period{};
  Duration poll_period{};
  std::uint32_t image_samples = 0;
  std::size_t hardware_buffer_bytes = 0;
};

SamplingPlan plan_sampling(std::string_view chip, int rate_hz);

}  // namespace warpglass
