#include "cli/top/log_lines.hpp"

#include <fmt/core.h>

#include "base/csv.hpp"
#include "base/iso_time.hpp"
#include "base/text.hpp"
#include "report/health_report.hpp"

namespace warpglass::top {
namespace {

// Scripts count on their places, so only append to these.
constexpr auto kCsvSensors =
    std::to_array<Sensor>({Sensor::busy, Sensor::sm_active, Sensor::tensor_active, Sensor::dram, Sensor::memory_busy,
                           Sensor::memory_used, Sensor::memory_total, Sensor::power, Sensor::power_limit,
                           Sensor::temperature, Sensor::temperature_limit, Sensor::sm_clock, Sensor::memory_clock,
                           Sensor::fan, Sensor::pcie_sent, Sensor::pcie_received, Sensor::throttle_reasons});

std::string time_of(const Moment& moment) { return moment.wall ? iso_time(*moment.wall) : ""; }

// A log is often read in a terminal, and by tools that take a line for a row.
std::string text_cell(std::string_view text) { return csv_text(printable(text)); }

std::string number_cell(std::optional<double> value) {
  if (!value) return "";
  std::string text = fmt::format("{:.3f}", *value);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return text;
}

}  // namespace

std::string json_line(const Moment& moment, bool is_replay) {
  const auto now = is_replay ? std::nullopt : std::optional{moment.machine.time};
  std::string line;
  JsonWriter json{line};
  json.object([&] {
    json.text_or_null("time", time_of(moment));
    json.field("elapsed_us", moment.elapsed);
    json.field("replay", is_replay);
    json.array("devices", [&] {
      for (std::size_t at = 0; at < moment.health.size(); ++at) {
        json.object([&] { write_device_fields(json, moment.machine.devices[at], moment.health[at], now); });
      }
    });
    write_errors(json, "notices", moment.machine.notices);
  });
  return line + "\n";
}

std::string csv_header() {
  std::string header = "time,elapsed_s,device,uuid,name,state,status,score,finding,processes";
  for (const Sensor sensor : kCsvSensors) header.append(",").append(info_of(sensor).name);
  return header + "\n";
}

std::string csv_rows(const Moment& moment) {
  std::string rows;
  for (std::size_t at = 0; at < moment.health.size(); ++at) {
    const DeviceSnapshot& device = moment.machine.devices[at];
    const DeviceHealth& health = moment.health[at];
    std::vector<std::string> cells{time_of(moment),
                                   number_cell(seconds(moment.elapsed)),
                                   text_cell(title_of(device.identity)),
                                   text_cell(device.identity.uuid),
                                   text_cell(device.identity.name),
                                   std::string(name_of(device.state)),
                                   std::string(name_of(health.status)),
                                   number_cell(health.score),
                                   health.findings.empty() ? "" : text_cell(health.findings.front().cause),
                                   device.state == DeviceState::active ? std::to_string(device.processes.size()) : ""};
    for (const Sensor sensor : kCsvSensors) cells.push_back(number_cell(device.readings.value(sensor)));
    rows += joined(cells, ",") + "\n";
  }
  return rows;
}

}  // namespace warpglass::top
