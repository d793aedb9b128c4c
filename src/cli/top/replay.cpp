#include "cli/top/replay.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/numbers.hpp"
#include "base/units.hpp"
#include "cli/top/moments.hpp"

namespace warpglass::top {
namespace {

constexpr auto kSpeeds = std::to_array<double>({0.1, 0.25, 0.5, 1, 2, 4, 8, 16, 64, 256, 1024});
constexpr int kSeeksInLength = 40;
constexpr std::size_t kMostMarks = 1000;
constexpr Duration kRedrawWhilePlaying = std::chrono::milliseconds{100};
// A longer time between frames was spent suspended, and is not played.
constexpr Duration kLongestFrame = std::chrono::seconds{1};

Result<std::vector<Mark>> marks_of(const Reader& reader, Time origin, TimeRange played) {
  const Catalog& catalog = reader.catalog();
  const TrackId track = catalog.tracks.find([](const Track& one) { return one.name == "incidents"; });
  std::vector<Mark> marks;
  if (!is_set(track)) return marks;
  const Status status = for_each_row(reader.events({.tracks = {track}}), [&](const Event& event) {
    if (marks.size() == kMostMarks) return;
    marks.push_back(
        {std::clamp(event.start, played.start, played.end) - origin, std::string(catalog.text(event.name))});
  });
  if (!status) return status.error();
  return marks;
}

}  // namespace

Result<ReplayFeed> ReplayFeed::load(const Reader& reader, std::string file, std::optional<Duration> step) {
  const auto shortest = step_for(reader, History::kMostSteps / 2);
  if (!shortest) return shortest.error();
  const Duration used = step.value_or(*shortest);

  ReplayFeed feed;
  bool fits = true;
  const Status status = for_each_moment(reader, used, [&](const Moment& moment) {
    if (feed.moments_.empty()) {
      feed.origin_ = moment.machine.time - moment.elapsed;
      feed.model_ = {.now = moment, .history = History{used, feed.origin_}};
    }
    fits = moment.elapsed / used <= static_cast<std::int64_t>(History::kMostSteps);
    if (fits) feed.keep(moment);
    return fits;
  });
  if (!status) return status.error();
  if (!fits) {
    return Error{
        fmt::format("it is longer than {} steps of {}", format_count(History::kMostSteps), format_duration(used)),
        "give a longer --interval"};
  }
  if (feed.moments_.empty()) return Error{"none of its samples is a reading that a device can give"};

  const Duration length = feed.moments_.back().elapsed;
  auto marks = marks_of(reader, feed.origin_, {feed.origin_ + used, feed.origin_ + length});
  if (!marks) return marks.error();
  const auto& hosts = reader.catalog().hosts;
  if (hosts.id_limit() == 2) feed.model_.host = hosts.begin()->name;
  feed.model_.replay = Playback{.file = std::move(file), .length = length, .marks = std::move(*marks)};
  feed.seek({});
  return feed;
}

void ReplayFeed::keep(const Moment& moment) {
  model_.history.add(moment.machine);
  Packed& packed = moments_.emplace_back(Packed{moment.elapsed});
  for (std::size_t at = 0; at < moment.health.size(); ++at) {
    PackedDevice& device = packed.devices.emplace_back(PackedDevice{.health = moment.health[at]});
    for (const SensorInfo& info : kSensors) {
      const auto value = moment.machine.devices[at].readings.value(info.sensor);
      if (value) device.values.emplace_back(info.sensor, *value);
    }
    device.values.shrink_to_fit();
  }
}

void ReplayFeed::seek(Duration position) {
  const Duration step = model_.history.step();
  position_ = std::clamp(position, step, model_.replay->length);
  Moment& now = model_.now;
  now.elapsed = step * (position_ / step);
  now.machine.time = origin_ + now.elapsed;
  now.wall.reset();
  const auto packed = std::partition_point(moments_.begin(), moments_.end(),
                                           [&](const Packed& one) { return one.elapsed < now.elapsed; });
  const PackedDevice unheard;
  for (std::size_t at = 0; at < now.health.size(); ++at) {
    const PackedDevice& kept = packed->elapsed == now.elapsed ? packed->devices[at] : unheard;
    DeviceSnapshot& device = now.machine.devices[at];
    device.state = kept.values.empty() ? DeviceState::starting : DeviceState::active;
    device.readings = {};
    for (const auto& [sensor, value] : kept.values) {
      device.readings[sensor] = Measurement{value, now.machine.time};
    }
    now.health[at] = kept.health;
  }
}

Duration ReplayFeed::advance(Time time) {
  const Duration passed = std::min(time - last_advance_.value_or(time), kLongestFrame);
  if (!model_.is_paused) {
    seek(position_ + std::chrono::duration_cast<Duration>(passed * model_.replay->speed));
    model_.is_paused = position_ == model_.replay->length;
  }
  last_advance_ = model_.is_paused ? std::nullopt : std::optional{time};
  return model_.is_paused ? kLongestFrame : kRedrawWhilePlaying;
}

void ReplayFeed::change_speed(int by) {
  double& speed = model_.replay->speed;
  const auto at = std::find(kSpeeds.begin(), kSpeeds.end(), speed) - kSpeeds.begin();
  speed = kSpeeds[std::clamp<std::ptrdiff_t>(at + by, 0, std::ssize(kSpeeds) - 1)];
}

void ReplayFeed::act(Action action) {
  const Duration step = model_.history.step();
  const Duration length = model_.replay->length;
  const Duration stride = step * divided_up<std::int64_t>(length / step, kSeeksInLength);
  if (action == Action::step_back || action == Action::step_forward) model_.is_paused = true;
  // clang-format off
  switch (action) {
    case Action::step_back:    return seek(position_ - step);
    case Action::step_forward: return seek(position_ + step);
    case Action::seek_back:    return seek(position_ - stride);
    case Action::seek_forward: return seek(position_ + stride);
    case Action::seek_start:   return seek({});
    case Action::seek_end:     return seek(length);
    case Action::slower:       return change_speed(-1);
    case Action::faster:       return change_speed(1);
    case Action::pause:
      if (model_.is_paused && position_ == length) seek({});
      model_.is_paused = !model_.is_paused;
      return;
    default: return;
  }
  // clang-format on
}

}  // namespace warpglass::top
