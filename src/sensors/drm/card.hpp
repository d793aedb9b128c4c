#pragma once

#include "sensors/drm/clients.hpp"
#include "sensors/hwmon.hpp"

namespace warpglass::drm {

struct Card {
  Sysroot root;
  DeviceIdentity identity;
  std::string folder;  // sys/class/drm/cardN
  std::shared_ptr<OpenFiles> open_files;
};

// What AMD's and Intel's cards have in common.
class CardReader : public DeviceReader {
 public:
  explicit CardReader(Card card);

  void read(Round& round) final;

 protected:
  virtual void read_sensors(Round& round) = 0;
  // Once a second, where the processes or the card's activity are wanted.
  virtual void take_usage(Usage& usage, Round& round) = 0;
  virtual bool needs_usage_for_sensors() const { return false; }

  const Card& card() const { return card_; }
  // A file of the PCI device.
  std::string file(std::string_view name) const { return device_ + "/" + std::string(name); }

 private:
  Card card_;
  std::string device_;
  Hwmon hwmon_;
  ClientWatch clients_;
  ProcessNamer namer_;
};

std::unique_ptr<DeviceReader> amd_reader(Card card);
std::unique_ptr<DeviceReader> intel_reader(Card card);

// The cards of the amdgpu, radeon, i915 and xe drivers, by PCI address. It reads nothing that would wake one.
Survey survey_cards(const Sysroot& root);

}  // namespace warpglass::drm
