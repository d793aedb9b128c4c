#include "analysis/health/history.hpp"

#include <algorithm>
#include <cmath>

namespace warpglass::health {
namespace {

constexpr Duration kMarkSpacing = std::chrono::seconds{10};
constexpr Duration kPowerSmoothing = std::chrono::seconds{10};
constexpr Duration kSettling = std::chrono::minutes{2};
constexpr Duration kShortestLearning = std::chrono::minutes{10};
// Long enough that a fan that fails stands out, short enough that the seasons do not.
constexpr Duration kLongestLearning = std::chrono::hours{12};

constexpr auto kTotals =
    std::to_array({Sensor::ecc_corrected, Sensor::ecc_uncorrected, Sensor::pcie_replays, Sensor::pcie_fatal,
                   Sensor::nvlink_errors, Sensor::thermal_throttle_time, Sensor::hardware_throttle_time});

}  // namespace

unsigned throttle_bits(const DeviceSnapshot& device) {
  return static_cast<unsigned>(device.readings.value(Sensor::throttle_reasons).value_or(0));
}

void History::note(const DeviceSnapshot& device, Time time) {
  if (is_new_) first_ = latest_ = in_band_since_ = time;
  const Duration step = time - latest_;
  latest_ = time;
  loaded_.note(device.readings.value(Sensor::busy) >= kLoadedPct, is_new_ ? Time::min() : time);
  hardware_slowdown_.note((throttle_bits(device) & kHardwareSlowdown) != 0, time);
  most_nvlinks_up_ = std::max(most_nvlinks_up_, device.readings.value(Sensor::nvlinks_up).value_or(0));
  note_totals(device);
  note_power(device, step);
  is_new_ = false;
}

// The last mark is always the latest reading.
void History::note_totals(const DeviceSnapshot& device) {
  for (const Sensor sensor : kTotals) {
    const auto total = device.readings.value(sensor);
    if (!total) continue;
    std::deque<Mark>& marks = totals_[sensor];
    if (!marks.empty() && *total < marks.back().total) marks.clear();
    if (marks.size() >= 2 && marks.back().time - marks[marks.size() - 2].time < kMarkSpacing) marks.pop_back();
    marks.push_back({latest_, *total});
    while (latest_ - marks.front().time > kWindow) marks.pop_front();
  }
}

Rise History::rise(Sensor sensor) const {
  const auto marks = totals_.find(sensor);
  if (marks == totals_.end() || latest_ - marks->second.back().time > kWindow) return {};
  return {marks->second.back().total - marks->second.front().total,
          marks->second.back().time - marks->second.front().time};
}

void History::note_power(const DeviceSnapshot& device, Duration step) {
  const auto power = device.readings.value(Sensor::power);
  const auto limit = device.readings.value(Sensor::power_limit);
  const auto degrees = device.readings.value(Sensor::temperature);
  if (!power || !limit) {
    power_share_.reset();
    in_band_since_ = latest_;
    return;
  }
  const double share = *power / *limit;
  const double before = power_share_.value_or(share);
  power_share_ = before + (share - before) * std::min(fraction(step, kPowerSmoothing), 1.0);
  const auto band =
      static_cast<std::size_t>(std::clamp(std::round(*power_share_ * (kPowerBands - 1)), 0.0, kPowerBands - 1.0));
  if (band != power_band_) in_band_since_ = latest_;
  power_band_ = band;
  if (!degrees || latest_ - in_band_since_ < kSettling) return;

  Usual& usual = usual_[band];
  usual.seen = std::min(usual.seen + step, kLongestLearning);
  // A plain mean while it learns, and after that one that is slow to change.
  const Duration memory = usual.seen <= kShortestLearning ? usual.seen : kLongestLearning;
  usual.degrees += (*degrees - usual.degrees) * std::min(fraction(step, memory), 1.0);
}

std::optional<double> History::usual_temperature() const {
  const Usual& usual = usual_[power_band_];
  if (latest_ - in_band_since_ < kSettling || usual.seen < kShortestLearning) return std::nullopt;
  return usual.degrees;
}

}  // namespace warpglass::health
