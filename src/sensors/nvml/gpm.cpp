#include "sensors/nvml/gpm.hpp"

#include <cmath>

#include "base/decimal.hpp"

namespace warpglass {
namespace {

constexpr int kGpmDigits = 4;

struct GpmSensor {
  Sensor sensor;
  nvml::GpmMetricId metric;
  double factor = 1;
};

constexpr auto kGpmSensors = std::to_array<GpmSensor>({
    {Sensor::engine_active, nvml::GpmMetricId::graphics},
    {Sensor::sm_active, nvml::GpmMetricId::sm},
    {Sensor::warp_occupancy, nvml::GpmMetricId::occupancy},
    {Sensor::tensor_active, nvml::GpmMetricId::tensor},
    {Sensor::dram, nvml::GpmMetricId::dram},
    {Sensor::fp64_active, nvml::GpmMetricId::fp64},
    {Sensor::fp32_active, nvml::GpmMetricId::fp32},
    {Sensor::pcie_sent, nvml::GpmMetricId::pcie_sent, 1 << 20},
    {Sensor::pcie_received, nvml::GpmMetricId::pcie_received, 1 << 20},
});

}  // namespace

Result<GpmSession> GpmSession::start(const Gpu& gpu) {
  nvml::GpmSupport support;
  if (const int code = gpu.api->gpm_support(gpu.board, &support)) return Error{nvml::explain(code)};
  if (!support.is_supported) return Error{"it needs a Hopper or later GPU"};

  GpmSession session{gpu};
  for (OwnedSample* owner : {&session.earlier_, &session.later_}) {
    nvml::GpmSample sample = nullptr;
    if (const int code = gpu.api->gpm_allocate(&sample)) return Error{nvml::explain(code)};
    *owner = OwnedSample{sample, Free{gpu.api.get()}};
  }
  if (const Status taken = session.take_sample(); !taken) return taken.error();
  return session;
}

Status GpmSession::take_sample() {
  std::swap(earlier_, later_);
  const int code = gpu_.is_mig() ? gpu_.api->gpm_mig_sample(gpu_.board, gpu_.mig_instance, later_.get())
                                 : gpu_.api->gpm_sample(gpu_.board, later_.get());
  if (code != 0) return Error{nvml::explain(code)};
  sampled_at_ = now();
  return {};
}

Status GpmSession::read(FunctionRef<void(Sensor, Expected<double, int>)> take) {
  if (Status taken = take_sample(); !taken) return taken;
  nvml::GpmQuery query{.earlier = earlier_.get(), .later = later_.get()};
  for (const GpmSensor& wanted : kGpmSensors) query.metrics[query.count++].id = wanted.metric;
  if (const int code = gpu_.api->gpm_metrics(&query)) return Error{nvml::explain(code)};

  for (std::size_t at = 0; at < kGpmSensors.size(); ++at) {
    const nvml::GpmMetric& metric = query.metrics[at];
    if (metric.code != 0) {
      take(kGpmSensors[at].sensor, metric.code);
    } else if (std::isfinite(metric.value)) {
      take(kGpmSensors[at].sensor, round_to_digits(metric.value * kGpmSensors[at].factor, kGpmDigits));
    }
  }
  return {};
}

Status GpmSession::read(Mailbox& mailbox) {
  Reading reading{.range = {.start = sampled_at_}};
  Status taken = read([&](Sensor sensor, Expected<double, int> mean) {
    if (info_of(sensor).unit != "%") return;
    if (mean) {
      reading.values[sensor] = *mean;
    } else if (std::exchange(last_errors_[index_of(sensor)], mean.error()) != mean.error()) {
      mailbox.post(Absence{sensor, nvml::explain(mean.error())});
    }
  });
  if (!taken) return taken;
  reading.range.end = sampled_at_;
  if (!is_possible(reading.values)) {
    reading.values = {};
    mailbox.post(Problem{ProblemKind::discarded_samples, 1, "NVML GPM gave impossible values"});
  }
  mailbox.post(reading);
  return {};
}

}  // namespace warpglass
