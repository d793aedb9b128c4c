#include "sensors/hwmon.hpp"

#include <algorithm>

#include "base/decimal.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace warpglass {
namespace {

constexpr double kMilli = 1e3;
constexpr double kMicro = 1e6;
constexpr double kFullDrive = 255;

std::optional<Sensor> thermometer_labelled(std::string_view label) {
  if (label == "junction") return Sensor::hotspot_temperature;
  if (label == "mem" || label == "vram") return Sensor::memory_temperature;
  const bool is_die = label.empty() || label == "edge" || label == "pkg" || label == "Tctl" || label == "Tdie" ||
                      label.starts_with("Package id");
  return is_die ? std::optional{Sensor::temperature} : std::nullopt;
}

// Where there is no limit, or no thermometer in the memory, drivers say 0.
Answer unless_zero(const Answer& answer) { return answer && *answer == 0 ? Absent::unsupported : answer; }

}  // namespace

Hwmon::Hwmon(std::string folder) : folder_(std::move(folder) + "/") {}

Hwmon Hwmon::of_device(const std::string& device_folder) {
  const std::string parent = device_folder + "/hwmon/";
  const std::vector<std::string> names = list_directory(parent);
  return Hwmon{parent + (names.empty() ? "hwmon0" : names.front())};
}

// Not before the first reading, since labels and limits are not to be read of a sleeping device.
void Hwmon::find_channels() {
  for (const std::string& name : list_directory(folder_)) {
    const std::string channel = folder_ + name.substr(0, name.find('_'));
    if (name.starts_with("temp") && name.ends_with("_input")) {
      const auto sensor = thermometer_labelled(attribute_text(channel + "_label"));
      if (!sensor) continue;
      Thermometer& thermometer = thermometers_.emplace_back(Thermometer{*sensor, folder_ + name});
      const Answer limit = attribute_number(channel + "_crit", kMilli);
      if (limit && info_of(Sensor::temperature_limit).range.holds(*limit)) thermometer.limit = *limit;
    }
    if (name.starts_with("fan") && name.ends_with("_input")) fans_.push_back(folder_ + name);
    if (name.starts_with("energy") && name.ends_with("_input") && energy_.empty()) energy_ = folder_ + name;
  }
  power_ = folder_ + (attribute_number(folder_ + "power1_average") ? "power1_average" : "power1_input");
}

void Hwmon::read_temperatures(Round& round) const {
  std::optional<double> margin;
  for (const Thermometer& thermometer : thermometers_) {
    const Answer input = attribute_number(thermometer.input, kMilli);
    round.put(thermometer.sensor, thermometer.sensor == Sensor::memory_temperature ? unless_zero(input) : input,
              Origin::hwmon);
    if (!thermometer.limit) continue;
    if (thermometer.sensor == Sensor::temperature)
      round.put(Sensor::temperature_limit, *thermometer.limit, Origin::hwmon);
    if (const auto degrees = round.readings.value(thermometer.sensor)) {
      margin = std::min(margin.value_or(*thermometer.limit - *degrees), *thermometer.limit - *degrees);
    }
  }
  round.put(Sensor::thermal_margin, margin ? Answer{round_to_digits(*margin, 6)} : Absent::unsupported, Origin::hwmon);
}

void Hwmon::read_power(Round& round) {
  if (energy_.empty()) return round.put(Sensor::power, attribute_number(power_, kMicro), Origin::hwmon);
  const Answer energy = attribute_number(energy_, kMicro);
  round.put(Sensor::energy, energy, Origin::hwmon);
  round.put(Sensor::power, attribute_number(power_, kMicro), Origin::hwmon);
  const Answer watts = watts_.rate(energy, round.time);
  // No card runs on nothing: the count has not been brought up to date.
  if (watts && *watts == 0) return round.put(Sensor::power, Absent::not_sampled, {});
  round.put(Sensor::power, watts ? round_to_digits(*watts, 4) : watts, Origin::hwmon);
}

void Hwmon::read_fans(Round& round) const {
  Answer fastest = Absent::unsupported;
  for (const std::string& fan : fans_) {
    const Answer rpm = attribute_number(fan);
    if (!fastest || (rpm && *rpm > *fastest)) fastest = rpm;
  }
  round.put(Sensor::fan_speed, fastest, Origin::hwmon);
  const Answer drive = attribute_number(folder_ + "pwm1", kFullDrive / 100);
  round.put(Sensor::fan, drive ? round_to_digits(*drive, 3) : drive, Origin::hwmon);
}

void Hwmon::read(Round& round) {
  if (!std::exchange(has_looked_, true)) find_channels();
  read_power(round);
  round.put(Sensor::sm_clock, attribute_number(folder_ + "freq1_input", kMicro), Origin::hwmon);
  if (!round.is_due(kSteadyPeriod)) return;
  round.put(Sensor::memory_clock, attribute_number(folder_ + "freq2_input", kMicro), Origin::hwmon);
  read_temperatures(round);
  for (const char* limit : {"power1_cap", "power1_max"}) {
    round.put(Sensor::power_limit, unless_zero(attribute_number(folder_ + limit, kMicro)), Origin::hwmon);
  }
  if (round.wants(Sensor::fan, kSteadyPeriod)) read_fans(round);
  if (round.wants(Sensor::voltage, kSteadyPeriod)) {
    round.put(Sensor::voltage, attribute_number(folder_ + "in0_input", kMilli), Origin::hwmon);
  }
}

}  // namespace warpglass
