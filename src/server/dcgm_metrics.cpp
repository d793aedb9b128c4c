#include <algorithm>

#include "base/proc.hpp"
#include "sensors/kubernetes.hpp"
#include "server/metrics.hpp"

namespace warpglass {
namespace {

struct DcgmField {
  std::string_view name;
  Sensor sensor;
  double factor = 1;
  std::string_view unit;  // where it is not the sensor's
};

constexpr double kPerMebibyte = 0x1p-20;
constexpr double kPerCent = 0.01;

constexpr auto kFields = std::to_array<DcgmField>({
    {"DEV_SM_CLOCK", Sensor::sm_clock},
    {"DEV_MEM_CLOCK", Sensor::memory_clock},
    {"DEV_GPU_TEMP", Sensor::temperature},
    {"DEV_MEMORY_TEMP", Sensor::memory_temperature},
    {"DEV_POWER_USAGE", Sensor::power},
    {"DEV_TOTAL_ENERGY_CONSUMPTION", Sensor::energy, 1000, "mJ"},
    {"DEV_PCIE_REPLAY_COUNTER", Sensor::pcie_replays},
    {"DEV_GPU_UTIL", Sensor::busy},
    {"DEV_MEM_COPY_UTIL", Sensor::memory_busy},
    {"DEV_ENC_UTIL", Sensor::encoder_busy},
    {"DEV_DEC_UTIL", Sensor::decoder_busy},
    {"DEV_FB_FREE", Sensor::memory_free, kPerMebibyte, "MiB"},
    {"DEV_FB_USED", Sensor::memory_used, kPerMebibyte, "MiB"},
    {"DEV_FB_RESERVED", Sensor::memory_reserved, kPerMebibyte, "MiB"},
    {"DEV_UNCORRECTABLE_REMAPPED_ROWS", Sensor::rows_remapped_uncorrected},
    {"DEV_CORRECTABLE_REMAPPED_ROWS", Sensor::rows_remapped_corrected},
    {"DEV_ROW_REMAP_FAILURE", Sensor::remap_failed},
    {"PROF_GR_ENGINE_ACTIVE", Sensor::engine_active, kPerCent, "0 to 1"},
    {"PROF_SM_ACTIVE", Sensor::sm_active, kPerCent, "0 to 1"},
    {"PROF_SM_OCCUPANCY", Sensor::warp_occupancy, kPerCent, "0 to 1"},
    {"PROF_PIPE_TENSOR_ACTIVE", Sensor::tensor_active, kPerCent, "0 to 1"},
    {"PROF_DRAM_ACTIVE", Sensor::dram, kPerCent, "0 to 1"},
    {"PROF_PCIE_TX_BYTES", Sensor::pcie_sent},
    {"PROF_PCIE_RX_BYTES", Sensor::pcie_received},
});

Labels labels_of(const DeviceIdentity& gpu) {
  const std::string host = host_name();
  return {{"gpu", std::to_string(gpu.index)},
          {"UUID", gpu.mig_instance ? gpu.mig_parent_uuid : gpu.uuid},
          {"pci_bus_id", gpu.pci_address.empty() ? "" : "0000" + gpu.pci_address},
          {"device", gpu.node},
          {"modelName", gpu.name},
          {"GPU_I_PROFILE", gpu.mig_profile},
          {"GPU_I_ID", gpu.mig_instance ? std::to_string(*gpu.mig_instance) : ""},
          // dcgm-exporter has had both spellings, and so have dashboards.
          {"Hostname", host},
          {"hostname", host},
          {"DCGM_FI_DRIVER_VERSION", gpu.driver_version}};
}

using Containers = std::map<std::string, KubernetesContainer>;

// Of the process with most memory that has a pod or a job. Others that share the GPU are not named.
Labels with_owner(const Labels& labels, const DeviceSnapshot& gpu, const Containers& containers) {
  for (const DeviceProcess& process : gpu.processes) {
    if (!process.slurm_job.empty()) return labels.with({{"hpc_job", process.slurm_job}});
    if (const auto found = containers.find(process.container); found != containers.end()) {
      const KubernetesContainer& container = found->second;
      return labels.with({{"container", container.name}, {"namespace", container.space}, {"pod", container.pod}});
    }
  }
  return labels;
}

}  // namespace

void add_dcgm_metrics(const MachineSnapshot& machine, Exposition& out) {
  const Containers containers = kubernetes_containers(Sysroot::from_environment());
  // By their labels, since the compute instances of one MIG instance have the same.
  std::map<std::string, std::pair<Labels, const DeviceSnapshot*>> gpus;
  for (const DeviceSnapshot& device : machine.devices) {
    const DeviceIdentity& identity = device.identity;
    if (identity.vendor != Vendor::nvidia || identity.kind > DeviceKind::mig_instance) continue;
    const Labels labels = labels_of(identity);
    gpus.try_emplace(labels.text(), with_owner(labels, device, containers), &device);
  }
  for (const DcgmField& field : kFields) {
    const SensorInfo& info = info_of(field.sensor);
    const std::string name = "DCGM_FI_" + std::string(field.name);
    const std::string unit{field.unit.empty() ? info.unit : field.unit};
    const std::string help = std::string(info.help) + (unit.empty() ? "" : " (" + unit + ")");
    auto& family = info.kind == SeriesKind::cumulative ? out.counter(name, help) : out.gauge(name, help);
    for (const auto& [text, gpu] : gpus) {
      if (const auto value = gpu.second->readings.value(field.sensor)) family.add(gpu.first, *value * field.factor);
    }
  }
  auto& last_xid = out.gauge("DCGM_FI_DEV_XID_ERRORS", "The code of the latest Xid");
  for (const auto& [text, gpu] : gpus) {
    const auto& faults = gpu.second->faults;
    const auto last = std::find_if(faults.rbegin(), faults.rend(),
                                   [](const FaultEvent& each) { return each.kind == FaultKind::xid; });
    if (last != faults.rend()) last_xid.add(gpu.first.with({{"err_code", std::to_string(last->code)}}), last->code);
  }
}

}  // namespace warpglass
