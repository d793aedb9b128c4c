#include "sensors/sampler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <set>

#include "sensors/counters/counter_source.hpp"
#include "sensors/cpu/cpu_source.hpp"
#include "sensors/drm/card.hpp"
#include "sensors/nvml/nvidia_backend.hpp"
#include "sensors/nvml/visibility.hpp"
#include "sensors/poller.hpp"
#include "sensors/source_writer.hpp"

namespace warpglass {
namespace {

constexpr Duration kLongestStart = std::chrono::seconds{2};
constexpr Duration kLongestFinish = std::chrono::seconds{1};

// A source's thread, and its way into the sink.
class RunningSource {
 public:
  using Body = std::function<void(Mailbox&, const StopSignal&)>;

  RunningSource(Sink& sink, const Source& source, std::string title, Body body)
      : title_(std::move(title)),
        writer_(sink, source),
        worker_([mailbox = mailbox_, run = std::move(body)](const StopSignal& stop) { run(*mailbox, stop); }) {}

  void drain() {
    for (const Message& message : mailbox_->take()) writer_.write(message);
  }
  void ask_to_stop() { worker_.ask_to_stop(); }
  void finish(Time deadline) {
    const Status ended = worker_.wait_until(deadline);
    drain();
    writer_.close_coverage();
    if (!ended) writer_.write(Problem{ProblemKind::notice, 1, title_ + ": " + ended.error().message});
  }

 private:
  std::string title_;
  std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>();
  SourceWriter writer_;
  Worker worker_;
};

struct Discovery {
  std::vector<Gpu> all;
  std::vector<Gpu> visible;
};

}  // namespace

class Sampler::Sources {
 public:
  Sources(Sink& sink, HostId host, SamplerOptions options) : sink_(sink), host_(host), options_(options) {
    discoverer_.emplace([found = discovery_](const StopSignal&) {
      found->all = list_gpus();
      found->visible = visible_gpus(found->all);
    });
    cards_ = drm::survey_cards(root_).devices;
    adopt_gpus(now() + kLongestStart);
    start_cards();
  }

  void watch_device(DeviceId device, const std::string& cupti_path) {
    if (finished_) return;
    if (!cupti_path.empty()) cupti_hint_->set(cupti_path);
    used_devices_.insert(device);
    if (!discoverer_) start_used_devices();
    for (const FoundDevice& card : cards_) {
      if (card.identity.uuid == sink_.catalog().devices[device].uuid) start_card(device, card);
    }
  }

  void watch_process(ProcessId process) {
    if (finished_ || !processes_.insert(process).second) return;
    const std::int64_t pid = sink_.catalog().processes[process].pid;
    running_.emplace_back(sink_, Source{.kind = SourceKind::process, .name = "process", .process = process},
                          fmt::format("CPU use of process {}", pid),
                          [pid](Mailbox& mailbox, const StopSignal& stop) { sample_cpu(pid, mailbox, stop); });
  }

  void drain() {
    if (discoverer_) adopt_gpus(now());
    for (RunningSource& source : running_) source.drain();
  }

  void finish() {
    finished_ = true;
    const Time deadline = now() + kLongestFinish;
    for (RunningSource& source : running_) source.ask_to_stop();
    for (RunningSource& source : running_) source.finish(deadline);
    running_.clear();
    if (discoverer_) {
      sink_.catalog().report({ProblemKind::notice, 1, "the NVIDIA driver did not answer, so no GPU's sensors were read",
                              "see whether nvidia-smi answers"});
    }
    discoverer_.reset();
  }

 private:
  void adopt_gpus(Time deadline) {
    if (!discoverer_->has_ended_by(deadline)) return;
    if (const Status ended = discoverer_->wait_until(deadline); !ended) {
      sink_.catalog().report({ProblemKind::notice, 1, "listing the GPUs: " + ended.error().message});
    }
    discoverer_.reset();
    for (const Gpu& gpu : discovery_->visible) {
      const DeviceId device = sink_.catalog().device_with_uuid(host_, gpu.uuid, gpu.index);
      start_sensors(device, gpu);
      if (discovery_->visible.size() == 1) start_counters(device, gpu);
    }
    start_used_devices();
  }

  // A program that sets CUDA_VISIBLE_DEVICES itself may use a GPU that ours hides.
  void start_used_devices() {
    for (const DeviceId device : used_devices_) {
      for (const Gpu& gpu : discovery_->all) {
        if (!gpu.has_uuid(sink_.catalog().devices[device].uuid)) continue;
        start_sensors(device, gpu);
        start_counters(device, gpu);
      }
    }
  }

  void start_sensors(DeviceId device, const Gpu& gpu) {
    if (!with_sensors_.insert(gpu.uuid).second) return;
    gpu.describe(sink_.catalog().devices.edit(device));
    running_.emplace_back(sink_, Source{.kind = SourceKind::sensors, .name = "sensors", .device = device},
                          fmt::format("sensors of GPU {}", gpu.index),
                          [gpu, root = root_](Mailbox& mailbox, const StopSignal& stop) {
                            sample_sensors(nvidia_device(gpu, root), mailbox, stop);
                          });
  }

  // The GPU inside a CPU is left out beside a card, until the program is seen to use it.
  void start_cards() {
    const auto is_discrete = [](const FoundDevice& card) { return !card.identity.is_integrated; };
    const bool has_nvidia = !discoverer_ && !discovery_->all.empty();
    const bool has_card = has_nvidia || std::any_of(cards_.begin(), cards_.end(), is_discrete);
    const std::int64_t first_index = has_nvidia ? discovery_->all.back().index + 1 : 0;
    for (const FoundDevice& card : cards_) {
      if (has_card && !is_discrete(card)) continue;
      start_card(sink_.catalog().device_with_uuid(host_, card.identity.uuid, first_index + card.identity.index), card);
    }
  }

  void start_card(DeviceId device, FoundDevice card) {
    if (!with_sensors_.insert(card.identity.uuid).second) return;
    Device& row = sink_.catalog().devices.edit(device);
    if (row.name.empty()) row.name = card.identity.name;
    card.identity.index = row.index;
    running_.emplace_back(sink_, Source{.kind = SourceKind::sensors, .name = "sensors", .device = device},
                          fmt::format("sensors of GPU {}", row.index),
                          [card](Mailbox& mailbox, const StopSignal& stop) { sample_sensors(card, mailbox, stop); });
  }

  void start_counters(DeviceId device, const Gpu& gpu) {
    if (!with_counters_.insert(gpu.uuid).second) return;
    running_.emplace_back(
        sink_, Source{.kind = SourceKind::counters, .name = "counters", .device = device},
        fmt::format("counters of GPU {}", gpu.index),
        [gpu, rate_hz = options_.counter_rate_hz, hint = cupti_hint_](Mailbox& mailbox, const StopSignal& stop) {
          sample_counters(gpu, rate_hz, *hint, mailbox, stop);
        });
  }

  Sink& sink_;
  HostId host_;
  SamplerOptions options_;
  Sysroot root_ = Sysroot::from_environment();
  std::vector<FoundDevice> cards_;
  std::shared_ptr<CuptiHint> cupti_hint_ = std::make_shared<CuptiHint>();
  std::shared_ptr<Discovery> discovery_ = std::make_shared<Discovery>();  // the discoverer's, while there is one
  std::optional<Worker> discoverer_;
  std::set<DeviceId> used_devices_;
  std::set<ProcessId> processes_;
  std::set<std::string> with_sensors_;
  std::set<std::string> with_counters_;
  std::list<RunningSource> running_;
  bool finished_ = false;
};

Sampler::Sampler(Sink& sink, HostId host, SamplerOptions options)
    : sources_(std::make_unique<Sources>(sink, host, options)) {}
Sampler::~Sampler() = default;

void Sampler::watch_device(DeviceId device, const std::string& cupti_path) {
  sources_->watch_device(device, cupti_path);
}
void Sampler::watch_process(ProcessId process) { sources_->watch_process(process); }
void Sampler::drain() { sources_->drain(); }
void Sampler::finish() { sources_->finish(); }

}  // namespace warpglass
