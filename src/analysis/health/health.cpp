#include "analysis/health/health.hpp"

#include <algorithm>

#include "analysis/health/score.hpp"

namespace warpglass {
namespace {

using namespace health;

// A finding from the sensors stays this long after its cause has gone, so that a status does not flicker.
constexpr Duration kHold = std::chrono::minutes{1};

class DeviceJudge {
 public:
  DeviceHealth judge(const DeviceSnapshot& device, const MachineSnapshot& machine) {
    if (device.state != DeviceState::starting) history_.note(device, machine.time);
    const Facts facts{device, history_, machine};
    Symptoms symptoms;
    judge_faults(facts, symptoms);
    add_lasting(facts, symptoms);

    DeviceHealth health{.status =
                            symptoms.empty() && !is_measured(device) ? HealthStatus::unknown : HealthStatus::healthy};
    for (const Symptom& symptom : symptoms) {
      health.status = std::max(health.status, symptom.finding.status);
      health.findings.push_back(symptom.finding);
    }
    std::stable_sort(health.findings.begin(), health.findings.end(),
                     [](const HealthFinding& a, const HealthFinding& b) { return a.status > b.status; });
    if (health.status != HealthStatus::unknown) health.parts = score_parts(facts, symptoms);
    health.score = score_of(health.parts, health.status);
    return health;
  }

 private:
  struct Watched {
    Symptom symptom;
    Time first_seen;
    Time last_seen;

    bool is_reported() const { return last_seen - first_seen >= symptom.must_last; }
  };

  // OpenCL's two figures describe a device, and say nothing of how it is.
  static bool is_measured(const DeviceSnapshot& device) {
    return std::any_of(kSensors.begin(), kSensors.end(), [&](const SensorInfo& info) {
      return device.readings[info.sensor] && device.readings[info.sensor]->origin != Origin::opencl;
    });
  }

  void add_lasting(const Facts& facts, Symptoms& symptoms) {
    const Time time = facts.machine.time;
    Symptoms present;
    judge_sensors(facts, present);
    for (Symptom& symptom : present) {
      auto known = std::find_if(watched_.begin(), watched_.end(),
                                [&](const Watched& one) { return one.symptom.finding.cause == symptom.finding.cause; });
      if (known == watched_.end()) known = watched_.insert(known, {.first_seen = time});
      known->symptom = std::move(symptom);
      known->last_seen = time;
    }
    std::erase_if(watched_,
                  [&](const Watched& one) { return time - one.last_seen > (one.is_reported() ? kHold : Duration{}); });
    for (const Watched& one : watched_) {
      if (!one.is_reported()) continue;
      symptoms.push_back(one.symptom);
      if (one.last_seen < time) symptoms.back().finding.expires = one.last_seen + kHold;
    }
  }

  History history_;
  std::vector<Watched> watched_;
};

}  // namespace

struct HealthJudge::Memory {
  std::map<std::string, DeviceJudge> judges;  // by UUID
};

HealthJudge::HealthJudge() : memory_(std::make_unique<Memory>()) {}
HealthJudge::HealthJudge(HealthJudge&&) noexcept = default;
HealthJudge::~HealthJudge() = default;

std::vector<DeviceHealth> HealthJudge::judge(const MachineSnapshot& machine) {
  std::map<std::string, DeviceJudge> judges;
  std::vector<DeviceHealth> verdicts;
  std::optional<std::size_t> board;
  for (const DeviceSnapshot& device : machine.devices) {
    judges.insert(memory_->judges.extract(device.identity.uuid));
    DeviceHealth health = judges[device.identity.uuid].judge(device, machine);
    // An instance is as well as its board, unless it is worse off itself.
    if (device.identity.kind != DeviceKind::mig_instance) {
      board = verdicts.size();
    } else if (board && verdicts[*board].status >= health.status) {
      health = verdicts[*board];
    }
    verdicts.push_back(std::move(health));
  }
  memory_->judges = std::move(judges);
  return verdicts;
}

}  // namespace warpglass
