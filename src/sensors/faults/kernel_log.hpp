#pragma once

#include <map>
#include <utility>

#include "model/machine.hpp"

namespace warpglass {

struct LoggedFault {
  std::string pci_address;
  std::string driver;  // "nvidia", "nvswitch", "amdgpu", "i915" or "xe"
  FaultEvent event;
  bool is_implied = false;             // an Xid that the line describes and does not name
  std::optional<Duration> since_boot;  // from /dev/kmsg's or dmesg's stamp
};

struct LogNews {
  bool has_nvidia_reloaded = false;  // before all of these faults, so that it undoes the earlier ones
  std::vector<LoggedFault> faults;
};

// Finds GPU drivers' faults in /dev/kmsg, or in the output of dmesg, journalctl or syslog. The text may come in pieces
// of any size, and lines are cut at 4 KiB.
class KernelLogReader {
 public:
  // In a saved log, what happened before a reboot is just what is asked about.
  enum class Reloads : std::uint8_t { undo_faults, change_nothing };

  explicit KernelLogReader(Reloads reloads) : reloads_(reloads) {}

  void feed(std::string_view bytes);
  // Reads a last line that has no end.
  void finish() { feed("\n"); }
  LogNews take() { return std::exchange(news_, {}); }

  std::int64_t lines() const { return lines_; }
  bool has_met_a_driver() const { return has_met_a_driver_; }
  // Empty unless the log has said.
  std::string uuid_at(const std::string& pci_address) const;

 private:
  void read_line(std::string_view line);
  std::optional<LoggedFault> read_nvidia(std::string_view message);

  Reloads reloads_;
  std::string line_;
  bool is_in_colour_code_ = false;
  std::int64_t lines_ = 0;
  bool has_met_a_driver_ = false;
  std::string doubted_address_;  // from the first of the three lines that tell of a GPU off the bus
  std::int64_t doubted_line_ = 0;
  std::map<std::string, std::string> uuids_;
  LogNews news_;
};

}  // namespace warpglass
