#pragma once

#include <deque>
#include <map>

#include "model/machine.hpp"

namespace warpglass::health {

// Since when something has been so without a break.
class Spell {
 public:
  void note(bool holds, Time time) { since_ = holds ? std::optional{since_.value_or(time)} : std::nullopt; }
  bool has_lasted(Duration length, Time time) const { return since_ && time - *since_ >= length; }
  bool began_by(Time time) const { return since_ && *since_ <= time; }

 private:
  std::optional<Time> since_;
};

struct Rise {
  double amount = 0;
  Duration span{};
};

// What the rules need of one device's past.
class History {
 public:
  static constexpr Duration kWindow = std::chrono::minutes{10};
  static constexpr double kLoadedPct = 80;

  void note(const DeviceSnapshot& device, Time time);

  Duration age() const { return latest_ - first_; }
  // Of a running total, within the window.
  Rise rise(Sensor sensor) const;
  // Whether the device has been loaded from that time on. At first sight it is taken to have been so all along.
  bool has_been_loaded_since(Time time) const { return loaded_.began_by(time); }
  bool has_hardware_slowed_for(Duration length) const { return hardware_slowdown_.has_lasted(length, latest_); }
  // Of the limit, smoothed over ten seconds or so.
  std::optional<double> power_share() const { return power_share_; }
  double most_nvlinks_up() const { return most_nvlinks_up_; }
  // What the die has settled at before with this power, if it has had the time to settle now and was long seen so.
  std::optional<double> usual_temperature() const;

 private:
  struct Mark {
    Time time;
    double total = 0;
  };
  struct Usual {
    double degrees = 0;
    Duration seen{};
  };
  static constexpr std::size_t kPowerBands = 11;

  void note_totals(const DeviceSnapshot& device);
  void note_power(const DeviceSnapshot& device, Duration step);

  bool is_new_ = true;
  Time first_;
  Time latest_;
  std::map<Sensor, std::deque<Mark>> totals_;
  Spell loaded_;
  Spell hardware_slowdown_;
  double most_nvlinks_up_ = 0;
  std::optional<double> power_share_;
  std::size_t power_band_ = 0;
  Time in_band_since_;
  std::array<Usual, kPowerBands> usual_{};
};

unsigned throttle_bits(const DeviceSnapshot& device);
inline constexpr unsigned kHardwareSlowdown =
    kThrottledByHardware | kThrottledByHardwareForHeat | kThrottledByPowerBrake;

}  // namespace warpglass::health
