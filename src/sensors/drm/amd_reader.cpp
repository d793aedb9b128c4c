#include <fmt/format.h>

#include <algorithm>

#include "base/decimal.hpp"
#include "base/files.hpp"
#include "base/proc.hpp"
#include "base/text.hpp"
#include "sensors/drm/card.hpp"
#include "sensors/drm/gpu_metrics.hpp"
#include "sensors/pci.hpp"

namespace warpglass::drm {
namespace {

// What follows the colon in a table of levels, "1: 8.0GT/s, x16 *", in the line that is in use, or else the last.
enum class Level : std::uint8_t { current, highest };

std::string level_in(const std::string& path, Level wanted) {
  const std::string table = attribute_text(path);
  std::string_view found;
  for (const std::string_view line : split(table, '\n')) {
    if (wanted == Level::highest || contains(line, "*")) found = line.substr(line.find(':') + 1);
  }
  return std::string(found);
}

// ROCm knows a GPU by a number of its own.
std::string kfd_id_of(const Card& card) {
  const std::string nodes = card.root / "/sys/class/kfd/kfd/topology/nodes/";
  for (const std::string& node : list_directory(nodes)) {
    const std::string properties = attribute_text(nodes + node + "/properties");
    const auto number = [&](const char* key) {
      return static_cast<unsigned>(parse_integer(value_after(properties, key)).value_or(0));
    };
    const unsigned place = number("location_id ");
    const std::string address = format_pci_address(number("domain "), place >> 8, place >> 3 & 31, place & 7);
    if (address == card.identity.pci_address) return attribute_text(nodes + node + "/gpu_id");
  }
  return "";
}

// It never reads pcie_bw, which blocks for a second.
class AmdReader : public CardReader {
 public:
  using CardReader::CardReader;

 private:
  void read_sensors(Round& round) override {
    round.put(Sensor::busy, attribute_number(file("gpu_busy_percent")), Origin::sysfs);
    if (round.is_due(kSteadyPeriod)) {
      round.put(Sensor::memory_busy, attribute_number(file("mem_busy_percent")), Origin::sysfs);
      round.put(Sensor::decoder_busy, attribute_number(file("vcn_busy_percent")), Origin::sysfs);
      read_memory(round);
    }
    if (round.is_due(kSteadyPeriod) || !round.has(Sensor::power) || !round.has(Sensor::busy)) read_metrics(round);
    read_levels(round);
    if (round.wants(Sensor::ecc_corrected, kSlowPeriod)) read_errors(round);
  }

  void read_memory(Round& round) const {
    const Answer total = attribute_number(file("mem_info_vram_total"));
    const Answer used = attribute_number(file("mem_info_vram_used"));
    round.put(Sensor::memory_total, total, Origin::sysfs);
    round.put(Sensor::memory_used, used, Origin::sysfs);
    round.put(Sensor::memory_free, total && used ? Answer{*total - *used} : Absent::unsupported, Origin::sysfs);
    round.put(Sensor::host_memory_used, attribute_number(file("mem_info_gtt_used")), Origin::sysfs);
  }

  // For the throttle reasons, and for what hwmon lacks.
  void read_metrics(Round& round) const {
    const auto table = read_attribute(file("gpu_metrics"));
    const GpuMetrics metrics = decode_gpu_metrics(table ? *table : "");
    const bool is_whole = round.is_due(kSteadyPeriod);
    for (const SensorInfo& info : kSensors) {
      const auto value = metrics.values[info.sensor];
      if (value && (is_whole || round.was_asked(info.sensor))) round.put(info.sensor, *value, Origin::gpu_metrics);
    }
    if (!is_whole || !metrics.throttlers) return;
    round.put(Sensor::throttle_reasons,
              throttle_reasons_from(*metrics.throttlers, round.readings.value(Sensor::thermal_margin)),
              Origin::gpu_metrics);
  }

  void read_levels(Round& round) const {
    const auto fill = [&](Sensor sensor, const char* table, Level level) {
      if (!round.has(sensor))
        round.put(sensor, answer_from(leading_number(level_in(file(table), level))), Origin::sysfs);
    };
    fill(Sensor::sm_clock, "pp_dpm_sclk", Level::current);
    if (round.is_due(kSteadyPeriod)) fill(Sensor::memory_clock, "pp_dpm_mclk", Level::current);
    if (round.wants(Sensor::sm_clock_max, kRarePeriod)) fill(Sensor::sm_clock_max, "pp_dpm_sclk", Level::highest);
    if (!round.was_asked(Sensor::pcie_width) || round.has(Sensor::pcie_width)) return;
    const std::string link = level_in(file("pp_dpm_pcie"), Level::current);
    if (!contains(link, "x")) return;
    round.put(Sensor::pcie_generation, pcie_generation_at(answer_from(leading_number(link))), Origin::sysfs);
    round.put(Sensor::pcie_width, answer_from(leading_number(link.substr(link.find('x') + 1))), Origin::sysfs);
  }

  void read_errors(Round& round) const {
    round.put(Sensor::pcie_replays, attribute_number(file("pcie_replay_count")), Origin::sysfs);
    const std::string counts = attribute_text(file("ras/umc_err_count"));
    round.put(Sensor::ecc_corrected, answer_from(leading_number(value_after(counts, "ce:"))), Origin::sysfs);
    round.put(Sensor::ecc_uncorrected, answer_from(leading_number(value_after(counts, "ue:"))), Origin::sysfs);
    if (const std::string path = file("ras/gpu_vram_bad_pages"); path_exists(path)) {
      // "0x00000001 : 0x00001000 : R" for each page
      const std::string pages = attribute_text(path);
      const auto colons = std::count(pages.begin(), pages.end(), ':');
      round.put(Sensor::retired_pages, static_cast<double>(colons) / 2, Origin::sysfs);
    }
  }

  // ROCm's programs do not show in fdinfo.
  void take_usage(Usage& usage, Round&) override {
    if (!kfd_id_) kfd_id_ = kfd_id_of(card());
    if (kfd_id_->empty()) return;
    const std::string folder = card().root / "/sys/class/kfd/kfd/proc";
    for (const std::int64_t pid : all_pids(folder)) {
      const Answer bytes = attribute_number(fmt::format("{}/{}/vram_{}", folder, pid, *kfd_id_));
      if (!bytes || *bytes == 0 || !info_of(Sensor::memory_used).range.holds(*bytes)) continue;
      auto process =
          std::find_if(usage.processes.begin(), usage.processes.end(), [&](const auto& one) { return one.pid == pid; });
      if (process == usage.processes.end()) process = usage.processes.insert(process, {.pid = pid});
      process->memory_bytes = std::max(process->memory_bytes.value_or(0), static_cast<std::int64_t>(*bytes));
      if (process->busy_pct == 0) process->busy_pct.reset();
    }
  }

  std::optional<std::string> kfd_id_;
};

}  // namespace

std::unique_ptr<DeviceReader> amd_reader(Card card) { return std::make_unique<AmdReader>(std::move(card)); }

}  // namespace warpglass::drm
