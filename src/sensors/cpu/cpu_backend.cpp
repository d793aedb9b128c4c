#include "sensors/cpu/cpu_backend.hpp"

#include <algorithm>

#include "base/decimal.hpp"
#include "base/files.hpp"
#include "base/text.hpp"
#include "sensors/hwmon.hpp"
#include "sensors/processes.hpp"

namespace warpglass {
namespace {

// Reading more of /proc/cpuinfo would ask every core for its clock.
constexpr std::size_t kFirstCoreBytes = 512;

struct Ticks {
  double all = 0;
  double idle = 0;
};

std::optional<Ticks> read_ticks(const Sysroot& root) {
  const auto text = read_file(root / "/proc/stat", kFirstCoreBytes);
  if (!text) return std::nullopt;
  // User, nice, system, idle, waiting for I/O, interrupts, soft interrupts, stolen. Guests' time is within the first
  // two.
  const auto fields = split(value_after(*text, "cpu "), ' ');
  if (fields.size() < 8) return std::nullopt;
  Ticks ticks;
  for (std::size_t at = 0; at < 8; ++at) {
    const double count = parse_double(fields[at]).value_or(0);
    ticks.all += count;
    if (at == 3 || at == 4) ticks.idle += count;
  }
  return ticks;
}

std::vector<std::string> folders_in(const std::string& parent, std::string_view prefix) {
  std::vector<std::string> folders;
  for (const std::string& name : list_directory(parent)) {
    if (name.starts_with(prefix)) folders.push_back(parent + name);
  }
  return folders;
}

class CpuReader : public DeviceReader {
 public:
  explicit CpuReader(const Sysroot& root)
      : root_(root), policies_(folders_in(root / "/sys/devices/system/cpu/cpufreq/", "policy")) {
    for (const std::string& folder : folders_in(root / "/sys/class/hwmon/", "hwmon")) {
      const std::string name = attribute_text(folder + "/name");
      if (name == "coretemp" || name == "k10temp" || name == "zenpower" || name == "cpu_thermal")
        sockets_.emplace_back(folder);
    }
    for (const std::string& folder : folders_in(root / "/sys/class/powercap/", "intel-rapl:")) {
      if (attribute_text(folder + "/name").starts_with("package")) packages_.push_back({folder + "/energy_uj"});
    }
  }

  void read(Round& round) override {
    if (!round.is_due_for_rate()) return;
    read_busy(round);
    read_temperature(round);
    read_power(round);
    read_clocks(round);
    round.put(Sensor::load_average, attribute_number(root_ / "/proc/loadavg"), Origin::proc);
    const HostMemory memory = read_host_memory(root_);
    round.put(Sensor::memory_total, memory.total, Origin::proc);
    round.put(Sensor::memory_free, memory.available, Origin::proc);
    round.put(Sensor::memory_used, memory.used, Origin::proc);
    read_memory_errors(round);
  }

 private:
  struct Package {
    std::string energy;
    RateMeter watts;
  };

  void read_busy(Round& round) {
    const auto before = std::exchange(ticks_, read_ticks(root_));
    if (!ticks_) return round.put(Sensor::busy, Absent::failed, Origin::proc);
    if (!before || ticks_->all <= before->all) return round.put(Sensor::busy, Absent::not_sampled, Origin::proc);
    // Time spent waiting for I/O can step back.
    const double idle = std::clamp((ticks_->idle - before->idle) / (ticks_->all - before->all), 0.0, 1.0);
    round.put(Sensor::busy, round_to_digits(100 * (1 - idle), 3), Origin::proc);
  }

  // Of the hottest socket.
  void read_temperature(Round& round) {
    for (Hwmon& socket : sockets_) {
      Round own{round.interest(), {}};
      socket.read(own);
      if (own.readings.value(Sensor::temperature) <= round.readings.value(Sensor::temperature)) continue;
      for (const Sensor sensor : {Sensor::temperature, Sensor::temperature_limit, Sensor::thermal_margin}) {
        if (own.has(sensor)) round.readings[sensor] = own.readings[sensor];
      }
    }
  }

  void read_power(Round& round) {
    Answer sum = packages_.empty() ? Absent::unsupported : Answer{0};
    for (Package& package : packages_) {
      const Answer watts = package.watts.rate(attribute_number(package.energy, 1e6), round.time);
      if (sum) sum = watts ? round_to_digits(*sum + *watts, 4) : watts;
    }
    round.put(Sensor::power, sum, Origin::sysfs);
  }

  Answer highest_megahertz(const char* file) const {
    Answer highest = Absent::unsupported;
    for (const std::string& policy : policies_) {
      const Answer clock = attribute_number(policy + file, 1000);
      if (clock && (!highest || *clock > *highest)) highest = clock;
    }
    return highest;
  }

  void read_clocks(Round& round) const {
    round.put(Sensor::sm_clock, highest_megahertz("/scaling_cur_freq"), Origin::sysfs);
    if (round.is_due(kRarePeriod))
      round.put(Sensor::sm_clock_max, highest_megahertz("/cpuinfo_max_freq"), Origin::sysfs);
  }

  void read_memory_errors(Round& round) const {
    if (!round.is_due(kSlowPeriod)) return;
    for (const auto& [sensor, file] :
         {std::pair{Sensor::ecc_corrected, "/ce_count"}, {Sensor::ecc_uncorrected, "/ue_count"}}) {
      Answer sum = Absent::unsupported;
      for (const std::string& controller : folders_in(root_ / "/sys/devices/system/edac/mc/", "mc")) {
        if (const Answer count = attribute_number(controller + file)) sum = *count + (sum ? *sum : 0);
      }
      round.put(sensor, sum, Origin::sysfs);
    }
  }

  Sysroot root_;
  std::vector<std::string> policies_;
  std::vector<Hwmon> sockets_;
  std::vector<Package> packages_;
  std::optional<Ticks> ticks_;
};

std::string field_of(std::string_view cpuinfo, std::string_view key) {
  const std::string_view rest = value_after(cpuinfo, key);
  return repaired_utf8(trimmed(rest.substr(rest.find(':') + 1)));
}

}  // namespace

Survey survey_cpu(const Sysroot& root) {
  if (!read_ticks(root)) return {};
  const auto text = read_file(root / "/proc/cpuinfo", kFirstCoreBytes);
  const std::string_view cpuinfo = text ? std::string_view{*text} : "";
  DeviceIdentity cpu{.kind = DeviceKind::cpu,
                     .uuid = "CPU",
                     .name = field_of(cpuinfo, "model name"),
                     .driver = "linux",
                     .driver_version = attribute_text(root / "/proc/sys/kernel/osrelease"),
                     .is_integrated = true};
  if (cpu.name.empty()) cpu.name = "CPU";
  const std::string maker = field_of(cpuinfo, "vendor_id");
  cpu.vendor = maker == "GenuineIntel" ? Vendor::intel : maker == "AuthenticAMD" ? Vendor::amd : Vendor::other;
  return {{{.identity = cpu, .method = "/proc", .open = [root] { return std::make_unique<CpuReader>(root); }}}};
}

}  // namespace warpglass
