#include "model/machine.hpp"

namespace warpglass {

std::string_view explain(Absent reason) {
  constexpr auto kTexts = std::to_array<std::string_view>(
      {"not read yet", "not supported by this GPU", "no permission", "the driver is too old",
       "it belongs to the whole GPU", "the GPU is asleep", "a call to the driver has not returned", "the GPU is lost",
       "the driver gave an impossible value", "the driver gave an error"});
  static_assert(kTexts.size() == enum_names(Absent{}).size());
  return kTexts[index_of(reason)];
}

void SensorReadings::withdraw(Absent reason) {
  for (SensorReading& reading : readings_) {
    if (reading || (reading.error() != Absent::unsupported && reading.error() != Absent::on_parent)) reading = reason;
  }
}

std::string title_of(const DeviceIdentity& device) {
  if (device.kind == DeviceKind::cpu) return "CPU";
  if (device.kind == DeviceKind::nvswitch) return "NVSwitch " + device.pci_address;
  if (device.index == kNoIndex) return "GPU " + device.pci_address;
  const std::string title =
      (device.kind == DeviceKind::accelerator ? "Device " : "GPU ") + std::to_string(device.index);
  return device.mig_instance ? title + " MIG " + std::to_string(*device.mig_instance) : title;
}

}  // namespace warpglass
