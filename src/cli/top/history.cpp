#include "cli/top/history.hpp"

#include <algorithm>

namespace warpglass::top {
namespace {

std::size_t place_of(const Plot& plot) { return plot_of(plot.sensor) - kPlots.data(); }

}  // namespace

const Plot* plot_of(Sensor sensor) {
  const auto* plot = std::find_if(kPlots.begin(), kPlots.end(), [&](const Plot& one) { return one.sensor == sensor; });
  return plot == kPlots.end() ? nullptr : plot;
}

void History::add(const MachineSnapshot& machine) {
  const std::int64_t number = step_at(machine.time);
  for (const DeviceSnapshot& device : machine.devices) {
    Past& past = devices_[device.identity.uuid];
    if (past.steps.empty() || past.steps.back().number < number) past.steps.push_back({number});
    if (past.steps.size() > kMostSteps) past.steps.pop_front();
    for (std::size_t place = 0; place < kPlots.size(); ++place) {
      const auto value = device.readings.value(kPlots[place].sensor);
      if (!value) continue;
      std::optional<float>& kept = past.steps.back().values[place];
      kept = std::max(kept, std::optional{static_cast<float>(*value)});
      past.seen[place] = true;
    }
  }
}

std::optional<double> History::peak(const std::string& uuid, const Plot& plot, std::int64_t first,
                                    std::int64_t end) const {
  const auto past = devices_.find(uuid);
  if (past == devices_.end()) return std::nullopt;
  const std::deque<Step>& steps = past->second.steps;
  const std::size_t place = place_of(plot);
  std::optional<float> highest;
  auto step = std::partition_point(steps.begin(), steps.end(), [&](const Step& one) { return one.number < first; });
  for (; step != steps.end() && step->number < end; ++step) highest = std::max(highest, step->values[place]);
  return highest;
}

bool History::has_seen(const std::string& uuid, const Plot& plot) const {
  const auto past = devices_.find(uuid);
  return past != devices_.end() && past->second.seen[place_of(plot)];
}

}  // namespace warpglass::top
