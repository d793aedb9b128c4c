#pragma once

#include <filesystem>

#include "sensors/poller.hpp"
#include "stand_ins/sampler_fixture.hpp"

namespace warpglass::test {

// The stand-ins, and a sys/ and a proc/ that the test writes.
class SysrootFixture : public SamplerFixture {
 protected:
  using Files = std::initializer_list<std::pair<std::string, std::string>>;

  static inline const std::string kCard = "sys/class/drm/card0/";
  static inline const std::string kDevice = kCard + "device/";
  static inline const std::string kHwmon = kDevice + "hwmon/hwmon3/";

  Sysroot sysroot() const { return Sysroot{root.path()}; }

  void write(const std::string& folder, Files files) const {
    for (const auto& [name, content] : files) {
      std::filesystem::create_directories(std::filesystem::path{root.path(folder + name)}.parent_path());
      // Whole or not at all, as sysfs shows it to a thread that is reading.
      std::filesystem::rename(root.write("new", content), root.path(folder + name));
    }
  }
  void link(const std::string& name, const std::string& target) const {
    std::filesystem::create_directories(std::filesystem::path{root.path(name)}.parent_path());
    std::filesystem::create_symlink(target, root.path(name));
  }
  void add_card(const std::string& driver, const std::string& address = "0000:03:00.0",
                const std::string& device = kDevice) const {
    write(device, {{"uevent", "DRIVER=" + driver + "\nPCI_ID=1002:FFF0\nPCI_SLOT_NAME=" + address + "\n"}});
  }
  void add_process(int pid, const std::string& command, int start_ticks = 100) const {
    write("proc/" + std::to_string(pid) + "/",
          {{"stat", "1 (x) S 1 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 1 0 " + std::to_string(start_ticks) + " 0"},
           {"cmdline", command},
           {"status", "Name:\tx\nUid:\t0\t0\t0\t0\n"}});
  }
};

}  // namespace warpglass::test
