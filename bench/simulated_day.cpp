// Puts a day of eight GPUs' readings through what `serve` keeps, on a clock of its own, with an alert each hour. Prints
// the resident megabytes after each hour.

#include <fmt/core.h>
#include <malloc.h>
#include <unistd.h>

#include <thread>

#include "base/decimal.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "engine/watch/watch.hpp"
#include "sensors/monitor.hpp"
#include "sensors/source_writer.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;

constexpr int kHours = 26;
constexpr int kRoundsPerSecond = 10;
constexpr std::array kFastSensors{Sensor::busy, Sensor::power, Sensor::temperature, Sensor::sm_clock,
                                  Sensor::sm_active};

double resident_megabytes() {
  const auto statm = read_file("/proc/self/statm");
  return parse_double(split(*statm, ' ')[1]).value_or(0) * getpagesize() / 1e6;
}

void write_second(const DeviceSnapshot& device, Time start, SourceWriter& writer) {
  for (int round = 0; round < kRoundsPerSecond; ++round) {
    const Time time = start + Duration{1s} * round / kRoundsPerSecond;
    Reading reading{{time, time}};
    for (const Sensor sensor : kFastSensors) reading.values[sensor] = device.readings.value(sensor);
    for (std::size_t at = 0; round == 0 && at < kSensors.size(); ++at)
      reading.values[kSensors[at].sensor] = device.readings.value(kSensors[at].sensor);
    writer.write(reading);
  }
}

MachineSnapshot read_machine() {
  const Monitor monitor;
  monitor.wait_for_rounds(2, now() + 10s);
  return monitor.snapshot();
}

void simulate(const std::string& folder) {
  MachineSnapshot machine = read_machine();
  Watch watch{{.alerts = {*parse_alert("temperature_celsius > 74")},
               .flight = {.folder = {folder, 1'000'000}},
               .overhead_pct = std::nullopt},
              [](std::string_view, const Error&) {}};
  std::vector<SourceWriter> writers;
  for (const DeviceSnapshot& device : machine.devices) {
    const DeviceId id =
        watch.sensors().catalog().device_with_uuid(watch.host(), device.identity.uuid, device.identity.index);
    writers.emplace_back(watch.sensors(), Source{.kind = SourceKind::sensors, .name = "sensors", .device = id})
        .write(Method{.name = "simulated", .longest_pause = 1s});
  }
  ClockPair clocks = read_clocks();
  for (int second = 1; second <= kHours * 3600; ++second) {
    machine.devices.front().readings[Sensor::temperature] = Measurement{second % 3600 == 1800 ? 75.0 : 50.0};
    for (std::size_t at = 0; at < writers.size(); ++at) write_second(machine.devices[at], clocks.time, writers[at]);
    clocks = {machine.time = clocks.time + 1s, clocks.wall + 1s};
    watch.observe(clocks, machine);
    while (watch.step(clocks.time) < 1s) std::this_thread::sleep_for(1ms);
    if (second % 3600 != 0) continue;
    malloc_trim(0);  // as `serve` does
    fmt::print("{:.2f}\n", resident_megabytes());
  }
}

}  // namespace
}  // namespace warpglass

int main(int count, char** words) {
  if (count != 2) return 2;
  warpglass::simulate(words[1]);
}
