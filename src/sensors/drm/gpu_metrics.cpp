#include "sensors/drm/gpu_metrics.hpp"

#include <cstring>
#include <span>

namespace warpglass::drm {
namespace {

constexpr double kNearLimitDegrees = 5;

struct Place {
  Sensor sensor;
  std::size_t offset;
  double per_unit = 1;
  bool is_wide = false;  // 32 bits, not 16
};

using enum Sensor;

constexpr auto kDiscrete = std::to_array<Place>({{temperature, 4},
                                                 {hotspot_temperature, 6},
                                                 {memory_temperature, 8},
                                                 {busy, 16},
                                                 {memory_busy, 18},
                                                 {decoder_busy, 20},
                                                 {power, 22},
                                                 {sm_clock, 54},
                                                 {memory_clock, 58},
                                                 {fan_speed, 72}});
constexpr auto kInstinct = std::to_array<Place>(
    {{hotspot_temperature, 4}, {memory_temperature, 6}, {power, 10}, {busy, 12}, {memory_busy, 14}});
// An APU's activity is in per cent on some chips and in hundredths of that on others, so it is left to sysfs.
constexpr auto kApu = std::to_array<Place>({{temperature, 4, 100}, {power, 40, 1000}, {sm_clock, 76}});
constexpr auto kLaterApu =
    std::to_array<Place>({{temperature, 4, 100}, {busy, 42}, {power, 112, 1000, true}, {sm_clock, 174}});

struct Layout {
  int format;
  int first_content;
  int last_content;
  std::span<const Place> places;
  std::size_t throttlers_offset = 0;
};

constexpr auto kLayouts = std::to_array<Layout>({{1, 1, 2, kDiscrete},
                                                 {1, 3, 3, kDiscrete, 112},
                                                 {1, 4, 5, kInstinct},
                                                 {2, 1, 1, kApu},
                                                 {2, 2, 4, kApu, 120},
                                                 {3, 0, 0, kLaterApu}});

// All ones stands for a value that the chip does not have.
template <class Number>
std::optional<Number> number_at(std::string_view table, std::size_t offset) {
  if (offset + sizeof(Number) > table.size()) return std::nullopt;
  Number number;
  std::memcpy(&number, table.data() + offset, sizeof number);
  return number == std::numeric_limits<Number>::max() ? std::nullopt : std::optional{number};
}

}  // namespace

GpuMetrics decode_gpu_metrics(std::string_view table) {
  GpuMetrics metrics;
  const auto size = number_at<std::uint16_t>(table, 0);
  if (!size || *size < 4 || *size > table.size()) return metrics;
  table = table.substr(0, *size);
  for (const Layout& layout : kLayouts) {
    if (table[2] != layout.format || table[3] < layout.first_content || table[3] > layout.last_content) continue;
    for (const Place& place : layout.places) {
      std::optional<double> number = number_at<std::uint16_t>(table, place.offset);
      if (place.is_wide) number = number_at<std::uint32_t>(table, place.offset);
      if (number) metrics.values[place.sensor] = *number / place.per_unit;
    }
    if (layout.throttlers_offset != 0) metrics.throttlers = number_at<std::uint64_t>(table, layout.throttlers_offset);
  }
  for (const Sensor sensor : {temperature, memory_temperature}) {
    if (metrics.values[sensor] == 0) metrics.values[sensor].reset();
  }
  return metrics;
}

double throttle_reasons_from(std::uint64_t throttlers, std::optional<double> thermal_margin_degrees) {
  constexpr std::uint64_t kPowerAndCurrent = 0x00FF'00FF;
  constexpr std::uint64_t kHeat = 0x0FFFULL << 32;
  constexpr std::uint64_t kHotspot = 1ULL << 36;
  constexpr std::uint64_t kAlarmPins = 0xFULL << 44;  // VRHOT and PROCHOT
  if (!thermal_margin_degrees || *thermal_margin_degrees > kNearLimitDegrees) throttlers &= ~kHotspot;
  return (throttlers & kPowerAndCurrent ? kThrottledByPowerCap : 0) | (throttlers & kHeat ? kThrottledForHeat : 0) |
         (throttlers & kAlarmPins ? kThrottledByHardware : 0);
}

}  // namespace warpglass::drm
