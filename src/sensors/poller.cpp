#include "sensors/poller.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpglass {
namespace {

bool any_lacks(const Round& round, Absent reason) {
  return std::any_of(kSensors.begin(), kSensors.end(),
                     [&](const SensorInfo& info) { return round.readings.lacks(info.sensor, reason); });
}

bool has_values(const Round& round) {
  return std::any_of(kSensors.begin(), kSensors.end(), [&](const SensorInfo& info) { return round.has(info.sensor); });
}

Absent absence_in(DeviceState state) {
  if (state == DeviceState::asleep) return Absent::asleep;
  if (state == DeviceState::lost) return Absent::device_lost;
  if (state == DeviceState::stale) return Absent::stale;
  return state == DeviceState::unreachable ? Absent::unsupported : Absent::failed;
}

}  // namespace

Round DevicePoller::read(bool has_counters) {
  Round round{interest_, elapsed_};
  round.has_counters = has_counters;
  reader_->read(round);

  if (round.state == DeviceState::active) {
    if (any_lacks(round, Absent::device_lost)) {
      round.state = DeviceState::lost;
    } else if (!has_values(round) && any_lacks(round, Absent::failed)) {
      round.state = DeviceState::failing;
    }
  }
  breaker_.note(round.state == DeviceState::lost || round.state == DeviceState::failing, round.time);
  const bool is_active = round.state == DeviceState::active;
  if (!is_active) {
    for (const SensorInfo& info : kSensors) round.put(info.sensor, absence_in(round.state), {});
    round.readings.withdraw(absence_in(round.state));
  }
  elapsed_ = is_active ? elapsed_ + interest_.period : Duration{};
  due_ = std::max({due_ + interest_.period, now(), breaker_.retry_at()});
  return round;
}

void RoundPoster::post(const Round& round, Mailbox& mailbox) {
  Reading reading{.range = {round.time, round.time}};
  for (const SensorInfo& info : kSensors) {
    const SensorReading& given = round.readings[info.sensor];
    if (given) {
      reading.values[info.sensor] = given->value;
    } else if (given.error() != Absent::not_sampled && round.interest().sensors.has(info.sensor) &&
               std::exchange(told_[index_of(info.sensor)], given.error()) != given.error()) {
      mailbox.post(Absence{info.sensor, std::string(explain(given.error()))});
    }
  }
  if (round.discarded > 0) {
    mailbox.post(Problem{ProblemKind::discarded_samples, round.discarded, "a driver gave impossible readings"});
  }
  if (has_values(round)) mailbox.post(reading);
}

Method method_of(const FoundDevice& device, Duration period) {
  return {.name = fmt::format("{} at {:.3g} Hz", device.method, 1 / seconds(period)),
          .longest_pause = std::max(kSteadyPeriod, 2 * period)};
}

void sample_sensors(const FoundDevice& device, Mailbox& mailbox, const StopSignal& stop) {
  using enum Sensor;
  const Interest interest{.sensors = {busy, memory_busy, power, power_limit, energy, temperature, sm_clock,
                                      memory_clock, memory_used, throttle_reasons},
                          .energy_period = kSteadyPeriod};
  mailbox.post(method_of(device, interest.period));
  DevicePoller poller{device, interest};
  RoundPoster poster;
  const auto is_there = [&] {
    const Round round = poller.read();
    poster.post(round, mailbox);
    return round.state != DeviceState::lost;
  };
  while (is_there()) {
    if (stop.sleep_until(poller.next_due())) continue;
    poller.start_over();
    if (is_there()) return;
    break;
  }
  mailbox.post(Problem{ProblemKind::notice, 1, title_of(device.identity) + " was lost, and its sensors with it",
                       "see warpglass health; the GPU needs a reset, or the host a reboot"});
}

}  // namespace warpglass
