#pragma once

#include "sensors/faults/kernel_log.hpp"

namespace warpglass {

// The latest faults of each device, by PCI address, in bounded memory. One fault that is told of in several ways is
// counted once.
class FaultLog {
 public:
  static constexpr std::size_t kMostDevices = 1024;
  static constexpr std::size_t kMostEvents = 32;  // for each; a flood pushes out only its own kind

  void add(const LogNews& news);

  std::vector<FaultEvent> of(const std::string& pci_address) const;
  // As far as a log tells of them, by address.
  std::vector<DeviceIdentity> devices() const;

 private:
  struct Entry {
    FaultEvent event;
    std::array<std::int64_t, 3> tellings{};  // by the log, by the log in other words, by NVML
  };
  struct Record {
    std::string driver;
    std::vector<Entry> entries;
  };

  void add(const LoggedFault& fault);

  std::map<std::string, Record> records_;
};

// A saved log's devices and their faults. It tells no time, so nothing in it has expired.
class SavedLog {
 public:
  void feed(std::string_view bytes);
  // Fails when the log has no lines.
  Result<MachineSnapshot> finish();

 private:
  KernelLogReader reader_{KernelLogReader::Reloads::change_nothing};
  FaultLog faults_;
};

}  // namespace warpglass
