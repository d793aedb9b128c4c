#pragma once

#include "sensors/backend.hpp"

namespace warpglass {

// A folder of the kernel's hardware monitor. Channels are told by their labels, since their numbers vary.
class Hwmon {
 public:
  // An empty folder has no sensors.
  explicit Hwmon(std::string folder);
  // The one under a device's folder.
  static Hwmon of_device(const std::string& device_folder);

  // Temperatures with their margin, power, energy, fans, voltage and clocks, as far as they are due and not yet read.
  void read(Round& round);

 private:
  struct Thermometer {
    Sensor sensor;
    std::string input;
    std::optional<double> limit;
  };

  void find_channels();
  void read_temperatures(Round& round) const;
  void read_power(Round& round);
  void read_fans(Round& round) const;

  std::string folder_;
  bool has_looked_ = false;
  std::vector<Thermometer> thermometers_;
  std::vector<std::string> fans_;
  std::string power_;
  std::string energy_;
  RateMeter watts_;
};

}  // namespace warpglass
