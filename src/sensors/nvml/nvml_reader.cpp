#include "sensors/nvml/nvml_reader.hpp"

#include <cmath>
#include <thread>

#include "base/files.hpp"
#include "base/text.hpp"
#include "sensors/circuit_breaker.hpp"
#include "sensors/nvml/gauges.hpp"
#include "sensors/nvml/gpm.hpp"
#include "sensors/nvml/process_list.hpp"
#include "sensors/pci.hpp"

namespace warpglass {
namespace {

// PCIe's byte counters have 32 bits, which the fastest link fills in 33 ms, so they are read twice in quick succession.
constexpr Duration kPcieWindow = std::chrono::milliseconds{10};
constexpr Duration kLongestPcieWindow = std::chrono::milliseconds{30};
constexpr double kPcieCounterSpan = 4'294'967'296;

constexpr auto kActivity =
    std::to_array({Sensor::engine_active, Sensor::sm_active, Sensor::warp_occupancy, Sensor::tensor_active,
                   Sensor::dram, Sensor::fp32_active, Sensor::fp64_active});

void put_host_memory(const Sysroot& root, Round& round) {
  const HostMemory host = read_host_memory(root);
  round.put(Sensor::memory_total, host.total, Origin::proc);
  round.put(Sensor::memory_free, host.available, Origin::proc);
  round.put(Sensor::memory_used, host.used, Origin::proc);
}

class NvmlReader : public DeviceReader {
 public:
  NvmlReader(const Gpu& gpu, const DeviceIdentity& identity, const Sysroot& root)
      : gpu_(gpu),
        root_(root),
        pci_folder_(root / ("/sys/bus/pci/devices/" + identity.pci_address)),
        is_integrated_(identity.is_integrated),
        // A GPU whose power the kernel does not manage never sleeps.
        may_sleep_(attribute_text(pci_folder_ + "/power/control") != "on" && path_exists(pci_folder_ + "/power")) {}

  void read(Round& round) override {
    if (may_sleep_ && is_asleep(pci_folder_)) {
      round.state = DeviceState::asleep;
      return;
    }
    read_memory(round);
    read_gauges(round);
    // Not alone, or a GPU whose every call fails would seem to answer.
    if (round.has(Sensor::temperature)) read_pcie_errors(pci_folder_, round);
    if (round.interest().sensors.has(Sensor::sm_active)) read_activity(round);
    if (round.wants(Sensor::pcie_sent, kSteadyPeriod) && !round.has(Sensor::pcie_sent)) read_traffic(round);
    if (round.interest().processes && round.is_due(kSteadyPeriod)) {
      if (!processes_) processes_.emplace(gpu_, root_);
      round.processes = processes_->read(round.discarded);
    }
    has_read_ = true;
  }

 private:
  struct GaugeState {
    Absent last_absence = Absent::not_sampled;
    CircuitBreaker breaker;
  };

  void read_gauges(Round& round) {
    for (const nvml::Gauge& gauge : nvml::gauges()) {
      if (!round.wants(gauge.sensor, gauge.sensor == Sensor::energy ? round.interest().energy_period : gauge.period))
        continue;
      GaugeState& state = states_[index_of(gauge.sensor)];
      // Not for ever: a GPU that leaves MIG mode gets its utilisation and its remap counts back.
      const bool is_settled = (state.last_absence == Absent::unsupported || state.last_absence == Absent::old_driver) &&
                              !round.is_due(kRarePeriod);
      Answer answer = state.last_absence;
      if (!is_settled && state.breaker.allows(round.time)) {
        answer = gauge.read(gpu_);
        state.last_absence = answer ? Absent::not_sampled : answer.error();
        state.breaker.note(state.last_absence == Absent::failed, round.time);
      }
      round.put(gauge.sensor, answer, Origin::nvml);
    }
  }

  void read_memory(Round& round) const {
    if (is_integrated_) return read_unified_memory(round);
    const auto memory = nvml::read_memory(gpu_);
    const auto part = [&](std::uint64_t nvml::Memory::*member) {
      return memory ? Answer{static_cast<double>((*memory).*member)} : memory.error();
    };
    round.put(Sensor::memory_used, part(&nvml::Memory::used), Origin::nvml);
    round.put(Sensor::memory_free, part(&nvml::Memory::free), Origin::nvml);
    if (!round.is_due(kSteadyPeriod)) return;
    round.put(Sensor::memory_total, part(&nvml::Memory::total), Origin::nvml);
    round.put(Sensor::memory_reserved, gpu_.api->memory.exists() ? part(&nvml::Memory::reserved) : Absent::old_driver,
              Origin::nvml);
  }

  void read_unified_memory(Round& round) const {
    if (!round.is_due(kSteadyPeriod)) return;
    if (const auto processes = nvml::list_processes(gpu_)) {
      double sum = 0;
      for (const DeviceProcess& process : *processes) sum += static_cast<double>(process.memory_bytes.value_or(0));
      round.put(Sensor::memory_used, sum, Origin::nvml);
    }
    put_host_memory(root_, round);
  }

  // GPM is let go while there are counters, since the two can disturb each other.
  void read_activity(Round& round) {
    if (round.has_counters) return gpm_.reset();
    if (!gpm_) {
      if (!round.is_due(gpm_is_refused_ ? kRarePeriod : kFastPeriod)) return;
      auto started = GpmSession::start(gpu_);
      gpm_is_refused_ = !started;
      if (started) gpm_.emplace(std::move(*started));
      for (const Sensor sensor : kActivity) round.put(sensor, started ? Absent::not_sampled : Absent::unsupported, {});
      gpm_is_new_ = true;
      return;
    }
    if (!gpm_is_new_ && !round.is_due(kSteadyPeriod)) return;
    std::this_thread::sleep_for(gpm_->next_due() - now());
    gpm_is_new_ = false;
    const Status read = gpm_->read([&](Sensor sensor, Expected<double, int> mean) {
      round.put(sensor, mean ? Answer{*mean} : nvml::absence_for(mean.error()), Origin::gpm);
    });
    for (const Sensor sensor : kActivity) round.put(sensor, read ? Absent::unsupported : Absent::failed, {});
  }

  void read_traffic(Round& round) const {
    // A first look is not made to wait.
    if (!has_read_) {
      for (const Sensor sensor : {Sensor::pcie_sent, Sensor::pcie_received}) round.put(sensor, Absent::not_sampled, {});
      return;
    }
    const auto both = [&] {
      return std::array{nvml::read_field(gpu_, nvml::Field::pcie_sent_bytes),
                        nvml::read_field(gpu_, nvml::Field::pcie_received_bytes)};
    };
    const Time start = now();
    const auto before = both();
    if (before[0]) std::this_thread::sleep_for(kPcieWindow);
    const Duration window = now() - start;
    const auto after = before[0] ? both() : before;
    if (now() - start > kLongestPcieWindow) return;
    const auto rate = [&](std::size_t at) -> Answer {
      if (!before[at] || !after[at]) return before[at] ? after[at] : before[at];
      return std::round(std::fmod(*after[at] - *before[at] + kPcieCounterSpan, kPcieCounterSpan) / seconds(window));
    };
    round.put(Sensor::pcie_sent, rate(0), Origin::nvml);
    round.put(Sensor::pcie_received, rate(1), Origin::nvml);
  }

  Gpu gpu_;
  Sysroot root_;
  std::string pci_folder_;
  bool is_integrated_;
  bool may_sleep_;
  bool has_read_ = false;
  std::array<GaugeState, kSensors.size()> states_;
  std::optional<GpmSession> gpm_;
  bool gpm_is_new_ = false;
  bool gpm_is_refused_ = false;
  std::optional<nvml::ProcessWatch> processes_;
};

class TegraReader : public DeviceReader {
 public:
  TegraReader(const std::optional<Gpu>& gpu, const Sysroot& root)
      : root_(root), load_(tegra_load_file(root).value_or("")) {
    if (gpu) processes_.emplace(*gpu, root);
    const std::string zones = root / "/sys/class/thermal/";
    for (const std::string& zone : list_directory(zones)) {
      if (lowercased(attribute_text(zones + zone + "/type")).starts_with("gpu-therm"))
        temperature_ = zones + zone + "/temp";
    }
  }

  void read(Round& round) override {
    round.put(Sensor::busy, attribute_number(load_, 10), Origin::sysfs);
    if (!round.is_due(kSteadyPeriod)) return;
    round.put(Sensor::temperature, attribute_number(temperature_, 1000), Origin::sysfs);
    put_host_memory(root_, round);
    if (processes_ && round.interest().processes) round.processes = processes_->read(round.discarded);
  }

 private:
  Sysroot root_;
  std::string load_;  // in thousandths
  std::string temperature_;
  std::optional<nvml::ProcessWatch> processes_;
};

}  // namespace

std::unique_ptr<DeviceReader> nvml_reader(const Gpu& gpu, const DeviceIdentity& identity, const Sysroot& root) {
  return std::make_unique<NvmlReader>(gpu, identity, root);
}

std::optional<std::string> tegra_load_file(const Sysroot& root) {
  for (const char* path : {"/sys/devices/gpu.0/load", "/sys/devices/platform/gpu.0/load"}) {
    if (path_exists(root / path)) return root / path;
  }
  return std::nullopt;
}

std::unique_ptr<DeviceReader> tegra_reader(const std::optional<Gpu>& gpu, const Sysroot& root) {
  return std::make_unique<TegraReader>(gpu, root);
}

}  // namespace warpglass
