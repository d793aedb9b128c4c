#include "sensors/counters/pm_session.hpp"

#include "sensors/counters/metric_table.hpp"

namespace warpglass {
namespace {

// A reader that cannot keep up must still get to see that it should stop.
constexpr int kMostImagesPerCollection = 4;

Result<Chip> identify_chip(const cupti::Api& api, std::size_t device) {
  cupti::ChipName named{.device = device};
  if (const Status status = api.chip_name(named); !status) return status.error();
  // The first call gives the size.
  cupti::Availability available{.device = device};
  if (const Status status = api.availability(available); !status) return status.error();
  Chip chip{named.name, std::vector<std::uint8_t>(available.size)};
  available.image = chip.availability.data();
  if (const Status status = api.availability(available); !status) return status.error();
  return chip;
}

}  // namespace

PmSession::PmSession(const cupti::Api& api, MetricSet metrics, SamplingPlan plan)
    : api_(&api),
      metrics_(std::move(metrics)),
      plan_(plan),
      enabled_(nullptr, Undo{&api.disable}),
      started_(nullptr, Undo{&api.stop}) {}

Result<PmSession> PmSession::start(const cupti::Api& api, std::size_t device, int rate_hz) {
  if (const Status status = api.initialize({}); !status) return status.error();
  const auto chip = identify_chip(api, device);
  if (!chip) return chip.error();
  auto metrics = MetricSet::select(api, *chip, rate_hz == kAtRest ? kRestingMetrics : std::span<const Sensor>{});
  if (!metrics) return metrics.error();

  PmSession session{api, std::move(*metrics), plan_sampling(chip->name, rate_hz)};
  Status status = session.enable(device);
  if (status) status = session.configure();
  if (status) status = session.begin_sampling();
  if (!status) return status.error();
  return session;
}

Status PmSession::enable(std::size_t device) {
  cupti::Enable request{.device = device};
  Status status = api_->enable(request);
  if (status) enabled_.reset(request.session);
  return status;
}

Status PmSession::configure() {
  Status status = api_->set_config({.session = enabled_.get(),
                                    .size = metrics_.config().size(),
                                    .config = metrics_.config().data(),
                                    .hardware_buffer_bytes = plan_.hardware_buffer_bytes,
                                    .interval = plan_.interval,
                                    .trigger = plan_.trigger});
  cupti::ImageSize wanted{.session = enabled_.get(),
                          .names = metrics_.names().data(),
                          .count = metrics_.names().size(),
                          .most_samples = plan_.image_samples};
  if (status) status = api_->image_size(wanted);
  if (!status) return status;
  image_.resize(wanted.size);
  return clear_image();
}

Status PmSession::begin_sampling() {
  Status status = api_->start({.session = enabled_.get()});
  if (status) started_.reset(enabled_.get());
  return status;
}

Status PmSession::clear_image() {
  return api_->clear_image({.session = enabled_.get(), .size = image_.size(), .image = image_.data()});
}

// The overflow flag stays clear through most losses, so they are found from the timestamps instead.
Status PmSession::collect(Mailbox& mailbox) {
  for (int images = 0; images < kMostImagesPerCollection; ++images) {
    cupti::Decode decoded{.session = enabled_.get(), .image = image_.data(), .size = image_.size()};
    Status status = api_->decode(decoded);
    if (status) status = post_image(mailbox);
    if (status) status = clear_image();
    if (!status || decoded.stop != cupti::DecodeStop::image_full) return status;
  }
  return {};
}

Status PmSession::post_image(Mailbox& mailbox) {
  cupti::CountSamples counted{.image = image_.data(), .size = image_.size()};
  if (Status status = api_->count_samples(counted); !status) return status;
  screen_.begin_batch(read_clocks());
  for (std::size_t sample = 0; sample < counted.completed; ++sample) {
    cupti::SampleTimes times{
        .session = enabled_.get(), .image = image_.data(), .size = image_.size(), .sample = sample};
    if (Status status = api_->sample_times(times); !status) return status;
    const auto values = metrics_.evaluate(image_, sample);
    if (!values) return values.error();
    screen_.post(times.start_ns, times.end_ns, *values, mailbox);
  }
  return {};
}

}  // namespace warpglass
