#pragma once

#include <deque>
#include <map>

#include "cli/top/canvas.hpp"
#include "model/machine.hpp"

namespace warpglass::top {

// A sensor that has a graph.
struct Plot {
  Sensor sensor;
  std::optional<Sensor> limit;
  std::string_view name;
  Ink ink;
};

inline constexpr auto kPlots = std::to_array<Plot>({
    {Sensor::busy, {}, "Busy", Ink::busy},
    {Sensor::sm_active, {}, "SM active", Ink::sm},
    {Sensor::tensor_active, {}, "Tensor", Ink::tensor},
    {Sensor::dram, {}, "DRAM", Ink::dram},
    {Sensor::memory_busy, {}, "Memory busy", Ink::dram},
    {Sensor::memory_used, Sensor::memory_total, "Memory", Ink::memory},
    {Sensor::power, Sensor::power_limit, "Power", Ink::power},
    {Sensor::temperature, Sensor::temperature_limit, "Temp", Ink::heat},
});

// Null for a sensor that has no graph.
const Plot* plot_of(Sensor sensor);

// The past of each device's plotted sensors, in steps of equal length.
class History {
 public:
  static constexpr std::size_t kMostSteps = 16'384;

  explicit History(Duration step, Time origin = {}) : step_(step), origin_(origin) {}

  Duration step() const { return step_; }
  // Step 0 ends one step after the origin, and holds its end.
  std::int64_t step_at(Time time) const { return (time - origin_ - Duration{1}) / step_; }

  // Give it snapshots in the order of time. A step keeps the highest value that it saw.
  void add(const MachineSnapshot& machine);
  // Over the steps from `first` up to `end`. Empty when nothing was measured in them.
  std::optional<double> peak(const std::string& uuid, const Plot& plot, std::int64_t first, std::int64_t end) const;
  bool has_seen(const std::string& uuid, const Plot& plot) const;

 private:
  struct Step {
    std::int64_t number = 0;
    std::array<std::optional<float>, kPlots.size()> values;
  };
  struct Past {
    std::deque<Step> steps;
    std::array<bool, kPlots.size()> seen{};
  };

  Duration step_;
  Time origin_;
  std::map<std::string, Past> devices_;
};

}  // namespace warpglass::top
