#pragma once

// What a back end gives: devices, and a reader for each. The monitor and a recording's sampler both stand on this.

#include <bitset>
#include <functional>
#include <memory>

#include "sensors/nvml/gpu.hpp"
#include "sensors/sysroot.hpp"

namespace warpglass {

// How often a sensor is worth reading, given how fast it changes and what it costs.
inline constexpr Duration kFastPeriod = std::chrono::milliseconds{100};
inline constexpr Duration kSteadyPeriod = std::chrono::seconds{1};
inline constexpr Duration kSlowPeriod = std::chrono::seconds{10};
inline constexpr Duration kRarePeriod = std::chrono::minutes{5};

class SensorSet {
 public:
  SensorSet(std::initializer_list<Sensor> sensors) {
    for (const Sensor sensor : sensors) bits_.set(index_of(sensor));
  }
  static SensorSet all() {
    SensorSet set{};
    set.bits_.set();
    return set;
  }
  SensorSet without(const SensorSet& others) const {
    SensorSet rest = *this;
    rest.bits_ &= ~others.bits_;
    return rest;
  }
  bool has(Sensor sensor) const { return bits_[index_of(sensor)]; }

 private:
  std::bitset<kSensors.size()> bits_;
};

// What the reader's owner is after.
struct Interest {
  SensorSet sensors = SensorSet::all();
  Duration period = kFastPeriod;
  Duration energy_period = kSlowPeriod;  // NVML takes milliseconds to give it
  bool processes = false;
};

// One look at a device: what is due, and what was read. A sensor that was not due stays `not_sampled`.
class Round {
 public:
  // `elapsed` counts whole periods. At zero, everything is due.
  Round(const Interest& interest, Duration elapsed) : interest_(interest), elapsed_(elapsed) {}

  const Interest& interest() const { return interest_; }
  bool is_due(Duration period) const { return elapsed_ % period < interest_.period; }
  // Each second, and at the second round, so that a short look has the rates too.
  bool is_due_for_rate() const { return is_due(kSteadyPeriod) || elapsed_ == interest_.period; }
  bool wants(Sensor sensor, Duration period) const { return interest_.sensors.has(sensor) && is_due(period); }
  // Keeps the first value that it is given, so the best source goes first. Discards one outside the sensor's range.
  void put(Sensor sensor, const Answer& answer, Origin origin);
  bool has(Sensor sensor) const { return static_cast<bool>(readings[sensor]); }
  // A rate is asked for a round before it has a value.
  bool was_asked(Sensor sensor) const { return asked_[index_of(sensor)]; }

  Time time = now();
  DeviceState state = DeviceState::active;
  Error trouble;
  SensorReadings readings;
  std::optional<std::vector<DeviceProcess>> processes;
  std::int64_t discarded = 0;
  bool has_counters = false;  // activity comes from elsewhere just now

 private:
  const Interest& interest_;
  Duration elapsed_;
  std::bitset<kSensors.size()> asked_;
};

// Used from one thread, which may be given up on, so it owns all that it uses.
class DeviceReader {
 public:
  virtual ~DeviceReader() = default;

  virtual void read(Round& round) = 0;
};

struct FoundDevice {
  DeviceIdentity identity;                    // the index counts within the back end
  std::string method;                         // "NVML"; empty for one that cannot be read
  DeviceState state = DeviceState::starting;  // why it cannot
  std::function<std::unique_ptr<DeviceReader>()> open;
  std::optional<Gpu> gpu;  // when NVML answers for it
};

struct Survey {
  std::vector<FoundDevice> devices;
  std::vector<Error> notices;
};

// For a device that is known to be there but cannot be read.
FoundDevice unreadable_device(DeviceIdentity identity, DeviceState state, Error trouble);

// The rate of a running total. One that falls has restarted.
class RateMeter {
 public:
  // For each second since the last call; `not_sampled` at first.
  Answer rate(const Answer& total, Time time);

 private:
  std::optional<double> total_;
  Time time_;
};

}  // namespace warpglass
