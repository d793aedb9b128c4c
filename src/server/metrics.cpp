#include "server/metrics.hpp"

#include <fmt/core.h>

#include "base/proc.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kMostProcessesPerDevice = 32;

class MetricsWriter {
 public:
  MetricsWriter(const WatchView& view, Exposition& out) : view_(view), devices_(view.machine.devices), out_(out) {
    for (const DeviceSnapshot& device : devices_) {
      const DeviceIdentity& identity = device.identity;
      labels_.push_back(
          {{"device", std::to_string(identity.index)}, {"uuid", identity.uuid}, {"kind", name_of(identity.kind)}});
    }
  }

  void add_identities() {
    auto& info = out_.gauge("warpglass_device_info", "Always 1, with what the device is in its labels");
    auto& state = out_.gauge("warpglass_device_state", "Always 1, with whether the device is being read in its labels");
    auto& discarded = out_.counter("warpglass_discarded_readings_total", "Impossible readings that the driver gave");
    for (std::size_t at = 0; at < devices_.size(); ++at) {
      const DeviceIdentity& identity = devices_[at].identity;
      info.add(labels_[at].with({{"name", identity.name},
                                 {"vendor", name_of(identity.vendor)},
                                 {"host", host_name()},
                                 {"pci_address", identity.pci_address},
                                 {"driver", identity.driver},
                                 {"driver_version", identity.driver_version},
                                 {"mig_profile", identity.mig_profile},
                                 {"mig_parent", identity.mig_parent_uuid}}),
               1);
      state.add(labels_[at].with({{"state", name_of(devices_[at].state)}}), 1);
      discarded.add(labels_[at], devices_[at].discarded_readings);
    }
  }

  void add_sensors() {
    for (const SensorInfo& info : kSensors) {
      // What happened within one short sample means nothing at a scrape.
      if (info.kind == SeriesKind::amount) continue;
      const BaseUnit unit = in_base_unit(info.sensor);
      auto& family = info.kind == SeriesKind::cumulative ? out_.counter("warpglass_" + unit.name + "_total", info.help)
                                                         : out_.gauge("warpglass_" + unit.name, info.help);
      for (std::size_t at = 0; at < devices_.size(); ++at) {
        if (const auto value = devices_[at].readings.value(info.sensor)) family.add(labels_[at], *value * unit.factor);
      }
    }
  }

  void add_health() {
    auto& status = out_.gauge("warpglass_health_status", "1 for the device's status, and 0 for each other");
    auto& score = out_.gauge("warpglass_health_score", "From 0 to 1, capped by the status");
    auto& findings = out_.gauge("warpglass_health_finding", "Always 1, for each thing that is wrong with the device");
    for (std::size_t at = 0; at < devices_.size(); ++at) {
      const DeviceHealth& health = view_.health[at];
      for (const std::string_view name : enum_names(HealthStatus{}))
        status.add(labels_[at].with({{"status", name}}), name == name_of(health.status));
      if (health.score) score.add(labels_[at], *health.score);
      std::set<std::string_view> causes;
      for (const HealthFinding& finding : health.findings) {
        if (!causes.insert(finding.cause).second) continue;
        findings.add(labels_[at].with(
                         {{"cause", finding.cause}, {"status", name_of(finding.status)}, {"action", finding.action}}),
                     1);
      }
    }
  }

  void add_alarms() {
    auto& faults = out_.counter("warpglass_faults_total", "Xids and other faults that the driver has reported");
    auto& firing = out_.gauge("warpglass_alert_firing", "1 while the alert's rule has held for its time");
    for (std::size_t at = 0; at < devices_.size(); ++at) {
      const DeviceAlarms& alarms = view_.alarms[at];
      for (const auto& [key, count] : alarms.faults)
        faults.add(labels_[at].with({{"fault", name_of(key.first)}, {"code", std::to_string(key.second)}}),
                   count.total);
      for (std::size_t alert = 0; alert < alarms.is_firing.size(); ++alert)
        firing.add(labels_[at].with({{"rule", view_.alerts[alert]}}), alarms.is_firing[alert]);
    }
    const FlightLog& log = view_.flight;
    out_.counter("warpglass_incidents_total", "Faults, unfit devices and alerts").add({}, log.incidents);
    out_.counter("warpglass_failed_saves_total", "Recordings of incidents that failed").add({}, log.failed_saves);
    out_.counter("warpglass_failed_webhooks_total", "Calls of the webhook that were given up")
        .add({}, log.failed_calls);
  }

  void add_processes() {
    auto& count = out_.gauge("warpglass_processes", "Processes that are seen to use the device");
    auto& memory = out_.gauge("warpglass_process_memory_bytes", "Device memory that the process holds");
    auto& busy =
        out_.gauge("warpglass_process_busy_ratio", "Share of time in which the process had work on the device");
    for (std::size_t at = 0; at < devices_.size(); ++at) {
      const DeviceSnapshot& device = devices_[at];
      if (device.state != DeviceState::active || device.identity.kind == DeviceKind::cpu) continue;
      count.add(labels_[at], device.processes.size());
      std::set<std::int64_t> pids;
      for (const DeviceProcess& process : device.processes) {
        if (pids.size() == kMostProcessesPerDevice || !pids.insert(process.pid).second) continue;
        const Labels labels = labels_[at].with({{"pid", std::to_string(process.pid)},
                                                {"user", process.user},
                                                {"program", program_of(process.command)},
                                                {"container_id", process.container},
                                                {"pod_uid", process.pod},
                                                {"slurm_job", process.slurm_job}});
        if (process.memory_bytes) memory.add(labels, *process.memory_bytes);
        if (process.busy_pct) busy.add(labels, *process.busy_pct / 100);
      }
    }
  }

 private:
  const WatchView& view_;
  const std::vector<DeviceSnapshot>& devices_;
  Exposition& out_;
  std::vector<Labels> labels_;
};

void add_histogram(const Labels& labels, const KernelTimes& times, Exposition::Family& family) {
  std::int64_t count = 0;
  for (std::size_t at = 0; at < times.counts.size(); ++at) {
    const std::string bound =
        at < kKernelTimeBounds.size() ? fmt::format("{:g}", seconds(kKernelTimeBounds[at])) : "+Inf";
    family.add(labels.with({{"le", bound}}), count += times.counts[at], "_bucket");
  }
  family.add(labels, seconds(times.total), "_sum");
  family.add(labels, count, "_count");
}

void add_programs(const ProgramStats& stats, Exposition& out) {
  auto& kernels = out.histogram("warpglass_kernel_duration_seconds", "Kernels that ran while tracing was on");
  for (const auto& [key, times] : stats.kernels)
    add_histogram({{"program", key.program}, {"kernel", key.name}}, times, kernels);
  auto& failures =
      out.counter("warpglass_failed_calls_total", "CUDA and OpenCL calls that failed while tracing was on");
  for (const auto& [key, failed] : stats.failures)
    failures.add({{"program", key.program}, {"call", key.name}, {"code", std::to_string(key.code)}}, failed.count);
  out.gauge("warpglass_traced_processes", "Processes whose tracers are connected").add({}, stats.processes);
  out.counter("warpglass_tracing_seconds_total", "Time for which tracing was on").add({}, seconds(stats.traced));
  out.counter("warpglass_dropped_events_total", "Traced events that were lost").add({}, stats.dropped_events);
}

}  // namespace

void add_metrics(const WatchView& view, Exposition& out) {
  MetricsWriter writer{view, out};
  writer.add_identities();
  writer.add_sensors();
  writer.add_health();
  writer.add_alarms();
  writer.add_processes();
  add_programs(view.programs, out);
}

}  // namespace warpglass
