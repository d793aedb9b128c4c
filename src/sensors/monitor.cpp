#include "sensors/monitor.hpp"

#include <algorithm>

#include "sensors/cpu/cpu_backend.hpp"
#include "sensors/drm/card.hpp"
#include "sensors/faults/fault_watch.hpp"
#include "sensors/nvml/nvidia_backend.hpp"
#include "sensors/opencl/opencl_backend.hpp"
#include "sensors/registry.hpp"
#include "sensors/source_writer.hpp"

namespace warpglass {
namespace {

// For GPUs that wake, come back or are split anew.
constexpr Duration kSurveyPeriod = std::chrono::seconds{10};

constexpr Duration kFaultPeriod = std::chrono::milliseconds{250};
// NVML may take this long to wake a host's GPUs.
constexpr Duration kLongestNumbering = std::chrono::seconds{30};

using SharedRegistry = std::shared_ptr<DeviceRegistry>;

void keep_surveying(const SharedRegistry& registry, BackendKind kind, std::function<Survey()> survey) {
  registry->start([registry, kind, look = std::move(survey)](const StopSignal& stop) {
    do {
      registry->adopt(kind, look());
    } while (stop.sleep_until(now() + kSurveyPeriod));
  });
}

// Last, since a card that another back end can read is that one's.
void survey_opencl_once(DeviceRegistry& registry) {
  registry.wait_for_gpus(now() + kLongestSurvey);
  const auto slots = registry.slots();
  const bool has_gpu = std::any_of(slots.begin(), slots.end(),
                                   [](const auto& slot) { return slot->found().identity.kind == DeviceKind::gpu; });
  const bool is_wanted = registry.options().opencl == OpenClUse::always || may_opencl_add_a_device(has_gpu);
  registry.adopt(BackendKind::opencl, is_wanted ? survey_opencl() : Survey{});
}

void follow_kernel_log(DeviceRegistry& registry, const StopSignal& stop) {
  auto log = KernelLogWatch::open(registry.options().root);
  if (log) registry.note(log->read());
  Survey outcome;
  if (!log) outcome.notices.push_back(log.error().while_doing("past faults are not known"));
  registry.adopt(BackendKind::kernel_log, std::move(outcome));
  while (log && stop.sleep_until(now() + kFaultPeriod)) registry.note(log->read());
}

void follow_nvml_events(DeviceRegistry& registry, const StopSignal& stop) {
  NvmlEventWatch events;
  while (stop.sleep_until(now() + kFaultPeriod)) {
    for (const auto& slot : registry.slots()) events.watch(slot->found());
    registry.note(events.read());
  }
}

}  // namespace

Monitor::Monitor(MonitorOptions options) : registry_(std::make_shared<DeviceRegistry>(std::move(options))) {
  const MonitorOptions& chosen = registry_->options();
  const Sysroot& root = chosen.root;
  for (const BackendKind kind : {BackendKind::nvidia, BackendKind::drm, BackendKind::cpu}) registry_->expect(kind);
  keep_surveying(registry_, BackendKind::nvidia,
                 [nvidia = std::make_shared<NvidiaBackend>(root)] { return nvidia->survey(); });
  keep_surveying(registry_, BackendKind::drm, [root] { return drm::survey_cards(root); });
  registry_->start(
      [registry = registry_, root](const StopSignal&) { registry->adopt(BackendKind::cpu, survey_cpu(root)); });
  if (chosen.opencl != OpenClUse::never) {
    registry_->expect(BackendKind::opencl);
    registry_->start([registry = registry_](const StopSignal&) { survey_opencl_once(*registry); });
  }
  if (chosen.reads_faults) {
    registry_->expect(BackendKind::kernel_log);
    registry_->start([registry = registry_](const StopSignal& stop) { follow_kernel_log(*registry, stop); });
    registry_->start([registry = registry_](const StopSignal& stop) { follow_nvml_events(*registry, stop); });
  }
}

Monitor::~Monitor() { registry_->close(); }

bool Monitor::wait_for_rounds(int rounds, Time deadline) const { return registry_->wait_for_rounds(rounds, deadline); }

MachineSnapshot Monitor::snapshot() const { return registry_->snapshot(); }

class MonitorFeed::Writers {
 public:
  Writers(std::shared_ptr<DeviceRegistry> registry, Sink& sink, HostId host)
      : registry_(std::move(registry)), sink_(sink), host_(host) {}

  void drain() {
    // A catalog keeps the first index that it is given, and only NVML's are settled before all back ends have answered.
    const bool are_numbered = registry_->wait_for_rounds(0, now()) || now() > numbering_deadline_;
    auto slots = registry_->slots();
    // An instance asks for its board's index, and would be given the next board's.
    std::stable_partition(slots.begin(), slots.end(),
                          [](const auto& slot) { return slot->found().identity.kind != DeviceKind::mig_instance; });
    for (const auto& slot : slots) {
      const FoundDevice& found = slot->found();
      if (!found.method.empty() && (are_numbered || found.gpu) && !devices_.contains(slot)) add(slot);
    }
    for (auto& [slot, device] : devices_) {
      write(device.tap->sensors, device.sensors, SourceKind::sensors, device.id);
      write(device.tap->counters, device.counters, SourceKind::counters, device.id);
    }
    // A MIG instance may have been destroyed.
    for (auto entry = devices_.begin(); entry != devices_.end();) {
      const bool is_listed = std::find(slots.begin(), slots.end(), entry->first) != slots.end();
      if (!is_listed) entry->second.close_coverage();
      entry = is_listed ? std::next(entry) : devices_.erase(entry);
    }
  }

  void close_coverage() {
    for (auto& [slot, device] : devices_) device.close_coverage();
  }

 private:
  struct Tapped {
    DeviceId id;
    std::shared_ptr<DeviceTap> tap;
    std::optional<SourceWriter> sensors;
    std::optional<SourceWriter> counters;

    void close_coverage() {
      if (sensors) sensors->close_coverage();
      if (counters) counters->close_coverage();
    }
  };

  void add(const std::shared_ptr<DeviceSlot>& slot) {
    const DeviceIdentity identity = slot->snapshot(now()).identity;
    const DeviceId id = sink_.catalog().device_with_uuid(host_, identity.uuid, identity.index);
    Device& row = sink_.catalog().devices.edit(id);
    if (row.name.empty()) row.name = identity.name;
    if (const auto& gpu = slot->found().gpu) gpu->describe(row);
    devices_.emplace(slot, Tapped{id, slot->tap(registry_->options().period)});
  }

  void write(Mailbox& mailbox, std::optional<SourceWriter>& writer, SourceKind kind, DeviceId device) {
    for (const Message& message : mailbox.take()) {
      if (!writer) writer.emplace(sink_, Source{.kind = kind, .name = std::string(name_of(kind)), .device = device});
      writer->write(message);
    }
  }

  std::shared_ptr<DeviceRegistry> registry_;
  Sink& sink_;
  HostId host_;
  Time numbering_deadline_ = now() + kLongestNumbering;
  std::map<std::shared_ptr<DeviceSlot>, Tapped> devices_;
};

MonitorFeed::MonitorFeed(const Monitor& monitor, Sink& sink, HostId host)
    : writers_(std::make_unique<Writers>(monitor.registry_, sink, host)) {
  drain();
}
MonitorFeed::~MonitorFeed() = default;

void MonitorFeed::drain() { writers_->drain(); }

void MonitorFeed::finish() {
  drain();
  writers_->close_coverage();
}

}  // namespace warpglass
