#include "sensors/device_slot.hpp"

#include <algorithm>

#include "base/decimal.hpp"

namespace warpglass {
namespace {

// Counters that have said nothing for this long have been lent out, or have stopped.
constexpr Duration kLongestCounterSilence = std::chrono::seconds{2};
constexpr int kSignificantDigits = 4;

// The rest is the board's, and would be counted twice.
SensorSet sensors_of_mig_instance() {
  using enum Sensor;
  return {busy,      memory_busy,    memory_used,   memory_free, memory_total, memory_reserved, engine_active,
          sm_active, warp_occupancy, tensor_active, dram,        fp32_active,  fp64_active};
}

SensorSet sensors_for(const DeviceIdentity& device, const MonitorOptions& options) {
  using enum Sensor;
  const SensorSet all = device.kind == DeviceKind::mig_instance ? sensors_of_mig_instance() : SensorSet::all();
  return options.is_brief ? all.without({energy, sm_clock_max, sm_active, pcie_sent, nvlink_sent, nvlink_received,
                                         hardware_throttle_time})
                          : all;
}

// The mean of each share, weighted by time.
SensorReadings summarise_counters(const std::vector<Message>& messages) {
  std::array<double, kSensors.size()> sums{};
  std::array<double, kSensors.size()> weights{};
  Time end;
  for (const Message& message : messages) {
    const auto* reading = std::get_if<Reading>(&message);
    if (!reading) continue;
    end = reading->range.end;
    SensorValues values = reading->values;
    if (const auto read = values[Sensor::dram_read], written = values[Sensor::dram_write]; read && written) {
      values[Sensor::dram] = *read + *written;
    }
    for (const SensorInfo& info : kSensors) {
      if (!values[info.sensor] || info.unit != "%") continue;
      sums[index_of(info.sensor)] += *values[info.sensor] * seconds(reading->range.length());
      weights[index_of(info.sensor)] += seconds(reading->range.length());
    }
  }
  SensorReadings means;
  for (const SensorInfo& info : kSensors) {
    if (const double weight = weights[index_of(info.sensor)]; weight > 0) {
      // Samples have been screened, and a sound one may pass 100 by a little.
      const double mean = std::min(sums[index_of(info.sensor)] / weight, info.range.most);
      means[info.sensor] = Measurement{round_to_digits(mean, kSignificantDigits), end, Origin::counters};
    }
  }
  return means;
}

}  // namespace

DeviceSlot::DeviceSlot(FoundDevice found) : found_(std::move(found)), latest_{.identity = found_.identity} {}

void DeviceSlot::poll(const MonitorOptions& options, Progress& progress, const StopSignal& stop) {
  DevicePoller poller{found_,
                      {.sensors = sensors_for(found_.identity, options),
                       .period = options.period,
                       .processes = options.reads_processes}};
  do {
    const std::vector<Message> counted = counters_.take();
    const Round round = poller.read(now() < counters_valid_until_);
    publish(round, counted, poller.next_due());
    progress.announce();
  } while (stop.sleep_until(poller.next_due()));
}

void DeviceSlot::take_counters(const std::vector<Message>& counted, Time time) {
  for (const Message& message : counted) {
    if (const auto* method = std::get_if<Method>(&message)) counter_method_ = *method;
  }
  const SensorReadings means = summarise_counters(counted);
  for (const SensorInfo& info : kSensors) {
    if (!means[info.sensor]) continue;
    latest_.readings[info.sensor] = means[info.sensor];
    counters_valid_until_ = time + kLongestCounterSilence;
  }
}

void DeviceSlot::publish(const Round& round, const std::vector<Message>& counted, Time next_due) {
  const std::lock_guard lock{mutex_};
  // Every sensor that the device has is asked for when it becomes active.
  const bool is_whole = latest_.state != DeviceState::active && round.state == DeviceState::active;
  ++rounds_;
  next_due_ = next_due;
  latest_.state = round.state;
  latest_.trouble = round.trouble;
  latest_.discarded_readings += round.discarded;
  if (round.processes || round.state != DeviceState::active)
    latest_.processes = round.processes.value_or(std::vector<DeviceProcess>{});

  // A rate that could not be had this time keeps its last value for a moment.
  const auto is_old = [&](const SensorReading& reading) {
    return reading && round.time - reading->time > kSteadyPeriod;
  };
  for (const SensorInfo& info : kSensors) {
    SensorReading& reading = latest_.readings[info.sensor];
    if (!round.interest().sensors.has(info.sensor)) {
      reading = found_.identity.kind == DeviceKind::mig_instance ? Absent::on_parent : Absent::not_sampled;
    } else if (round.was_asked(info.sensor) &&
               (is_whole || !round.readings.lacks(info.sensor, Absent::not_sampled) || is_old(reading))) {
      reading = round.readings[info.sensor];
    } else if (is_whole) {
      reading = Absent::unsupported;
    } else if (reading && reading->origin == Origin::counters && round.time >= counters_valid_until_) {
      reading = Absent::not_sampled;
    }
  }
  if (round.state != DeviceState::active) latest_.readings.withdraw(round.readings[Sensor::busy].error());
  if (!counted.empty() && round.state == DeviceState::active) take_counters(counted, round.time);

  std::erase_if(taps_, [](const auto& tap) { return tap.expired(); });
  for (const auto& weak : taps_) {
    const auto tap = weak.lock();
    if (!tap) continue;
    tap->poster.post(round, tap->sensors);
    for (const Message& message : counted) tap->counters.post(message);
  }
}

void DeviceSlot::set_index(std::int64_t index) {
  const std::lock_guard lock{mutex_};
  latest_.identity.index = index;
}

DeviceSnapshot DeviceSlot::snapshot(Time time) const {
  const std::lock_guard lock{mutex_};
  DeviceSnapshot copy = latest_;
  if (time - next_due_ > kLongestCall) {
    copy.state = DeviceState::stale;
    copy.readings.withdraw(Absent::stale);
    copy.processes.clear();
  }
  return copy;
}

bool DeviceSlot::has_had_rounds(int rounds) const {
  const std::lock_guard lock{mutex_};
  const bool is_unreadable = latest_.state != DeviceState::active && latest_.state != DeviceState::starting;
  return rounds_ >= rounds || is_unreadable || now() - next_due_ > kLongestCall;
}

std::shared_ptr<DeviceTap> DeviceSlot::tap(Duration period) {
  auto tap = std::make_shared<DeviceTap>();
  const std::lock_guard lock{mutex_};
  tap->sensors.post(method_of(found_, period));
  if (counter_method_) tap->counters.post(*counter_method_);
  taps_.push_back(tap);
  return tap;
}

}  // namespace warpglass
