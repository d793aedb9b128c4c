#pragma once

#include "analysis/idle/idle_facts.hpp"
#include "analysis/totals/time_account.hpp"

namespace warpglass {

struct TimePart {
  std::string label;
  Duration time{};
  std::optional<Work> work;  // empty when the device was idle
  std::optional<CodeLine> where;
};

// Where a device's time went: its work, and then the causes of its idling, the largest first. None is 0.
std::vector<TimePart> time_parts(const TimeAccount& time, const IdleFacts& idle);

}  // namespace warpglass
