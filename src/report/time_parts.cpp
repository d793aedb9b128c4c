#include "report/time_parts.hpp"

#include <algorithm>

namespace warpglass {
namespace {

constexpr double kNotableIdle = 0.005;

// In the order of IdleCause.
constexpr auto kIdleLabels = std::to_array<std::string_view>(
    {"host busy elsewhere", "recurring stalls", "host launching", "host behind after a wait", "around small copies",
     "staging pageable copies", "allocating and freeing", "loading code", "between queued kernels", "no requests",
     "start-up", "pauses", "after the last step", "unexplained"});
static_assert(kIdleLabels.size() == enum_names(IdleCause{}).size());

}  // namespace

std::vector<TimePart> time_parts(const TimeAccount& time, const IdleFacts& idle) {
  std::vector<TimePart> parts{{"Compute", time.compute, Work::compute},
                              {"Communication alone", time.exposed_communication, Work::communication},
                              {"Copies alone", time.exposed_copy, Work::copy}};
  std::vector<std::pair<Duration, IdleCause>> causes;
  idle.idle.for_each([&](IdleCause cause, const IdleShare& share) { causes.emplace_back(share.time, cause); });
  std::sort(causes.rbegin(), causes.rend());
  Duration rest{};
  for (const auto& [part, cause] : causes) {
    if (fraction(part, time.known()) < kNotableIdle) {
      rest += part;
    } else {
      parts.push_back({"Idle: " + std::string{kIdleLabels[static_cast<std::size_t>(cause)]}, part, std::nullopt,
                       idle.idle[cause].where});
    }
  }
  parts.push_back({"Idle: lesser causes", rest});
  std::erase_if(parts, [](const TimePart& part) { return part.time <= Duration{}; });
  return parts;
}

}  // namespace warpglass
