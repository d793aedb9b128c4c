#include "sensors/nvml/sensor_source.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpglass {
namespace {

constexpr Duration kTick = std::chrono::milliseconds{100};
constexpr Duration kLongestPause = std::chrono::seconds{1};

// A value, or NVML's error code.
using Answer = Expected<double, int>;

template <class Value, class... Arguments, class... Given>
Answer ask(const nvml::Api::Call<Arguments...>& call, Given... given) {
  Value value{};
  if (const int code = call(given..., &value)) return code;
  return static_cast<double>(value);
}

Answer from_thousandths(Answer answer) { return answer ? Answer{*answer / 1000} : answer; }

template <unsigned nvml::Utilization::*Share>
Answer read_utilization(const Gpu& gpu) {
  nvml::Utilization utilization;
  if (const int code = gpu.api->utilization(gpu.handle, &utilization)) return code;
  return static_cast<double>(utilization.*Share);
}

Answer read_power(const Gpu& gpu) {
  nvml::FieldValue instant{.field = nvml::kInstantPowerField};
  if (gpu.api->fields(gpu.board, 1, &instant) == 0 && instant.code == 0 && instant.type == nvml::kUnsignedIntValue) {
    return from_thousandths(static_cast<double>(instant.value));
  }
  return from_thousandths(ask<unsigned>(gpu.api->mean_power_mw, gpu.board));
}

Answer read_power_limit(const Gpu& gpu) { return from_thousandths(ask<unsigned>(gpu.api->power_limit_mw, gpu.board)); }

Answer read_energy(const Gpu& gpu) { return from_thousandths(ask<std::uint64_t>(gpu.api->energy_mj, gpu.board)); }

Answer read_temperature(const Gpu& gpu) {
  return ask<unsigned>(gpu.api->temperature, gpu.board, nvml::kDieTemperature);
}

template <unsigned Clock>
Answer read_clock(const Gpu& gpu) {
  return ask<unsigned>(gpu.api->clock_mhz, gpu.board, Clock);
}

Answer read_memory_used(const Gpu& gpu) {
  nvml::Memory memory;
  if (const int code = gpu.api->memory(gpu.handle, &memory)) return code;
  return static_cast<double>(memory.used);
}

Answer read_throttle_reasons(const Gpu& gpu) {
  const nvml::Api& api = *gpu.api;
  return ask<std::uint64_t>(api.clock_event_reasons.exists() ? api.clock_event_reasons : api.throttle_reasons,
                            gpu.board);
}

struct Gauge {
  Sensor sensor;
  int every_ticks;
  Answer (*read)(const Gpu&);
};

// None is read faster than the driver updates it. Energy takes milliseconds to read, so it comes seldom, and last.
constexpr auto kGauges = std::to_array<Gauge>({
    {Sensor::busy, 2, read_utilization<&nvml::Utilization::gpu>},
    {Sensor::memory_busy, 2, read_utilization<&nvml::Utilization::memory>},
    {Sensor::power, 1, read_power},
    {Sensor::temperature, 1, read_temperature},
    {Sensor::sm_clock, 1, read_clock<nvml::kSmClock>},
    {Sensor::memory_clock, 1, read_clock<nvml::kMemoryClock>},
    {Sensor::memory_used, 1, read_memory_used},
    {Sensor::throttle_reasons, 1, read_throttle_reasons},
    {Sensor::power_limit, 10, read_power_limit},
    {Sensor::energy, 10, read_energy},
});

class SensorReader {
 public:
  SensorReader(const Gpu& gpu, Mailbox& mailbox) : gpu_(gpu), mailbox_(mailbox) {}

  // Reads the sensors that are due at this tick; at tick 0, all.
  void read(std::int64_t tick) {
    const Time time = now();
    Reading reading{.range = {time, time}};
    bool has_values = false;
    for (const Gauge& gauge : kGauges) {
      int& last_error = last_errors_[index_of(gauge.sensor)];
      if (tick % gauge.every_ticks != 0 || last_error == nvml::kNotSupported) continue;
      if (const Answer answer = gauge.read(gpu_)) {
        reading.values[gauge.sensor] = *answer;
        has_values = true;
      } else if (answer.error() != last_error) {
        last_error = answer.error();
        mailbox_.post(Absence{gauge.sensor, nvml::explain(last_error)});
      }
    }
    if (!is_possible(reading.values)) {
      reading.values[Sensor::busy] = reading.values[Sensor::memory_busy] = std::nullopt;
      mailbox_.post(Problem{ProblemKind::discarded_samples, 1, "NVML gave a utilisation far above 100%"});
    }
    if (has_values) mailbox_.post(reading);
  }

  bool is_lost() const { return std::count(last_errors_.begin(), last_errors_.end(), nvml::kGpuIsLost) > 0; }

 private:
  const Gpu& gpu_;
  Mailbox& mailbox_;
  std::array<int, kSensors.size()> last_errors_{};
};

}  // namespace

void sample_sensors(const Gpu& gpu, Mailbox& mailbox, const StopSignal& stop) {
  mailbox.post(Method{.name = "NVML at 10 Hz", .longest_pause = kLongestPause});
  SensorReader reader{gpu, mailbox};
  std::int64_t tick = 0;
  Time due = now();
  do {
    reader.read(tick++);
    due = std::max(due + kTick, now());
  } while (!reader.is_lost() && stop.sleep_until(due));
  reader.read(0);

  if (reader.is_lost()) {
    mailbox.post(Problem{ProblemKind::notice, 1, fmt::format("GPU {} was lost, and its sensors with it", gpu.index),
                         "look for an Xid in dmesg; the GPU needs a reset, or the host a reboot"});
  }
}

}  // namespace warpglass
