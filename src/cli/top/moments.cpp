#include "cli/top/moments.hpp"

#include <algorithm>
#include <cmath>

#include "base/numbers.hpp"

namespace warpglass::top {
namespace {

constexpr Duration kShortestStep = std::chrono::milliseconds{20};
// A reading at an instant stands until three more should have come, and at least this long.
constexpr Duration kShortestHold = std::chrono::seconds{2};
constexpr Duration kLongestHold = std::chrono::minutes{10};
constexpr int kMissedReadings = 3;
// Counters pass 100 % by a little.
constexpr double kSlackPoints = 10;

// The others, such as limits and error counts, are read rarely and stand until they change.
bool goes_stale(const SensorInfo& info) {
  return plot_of(info.sensor) || info.unit == "%" || info.unit == "B/s" || info.unit == "Hz" ||
         info.kind == SeriesKind::mask || info.sensor == Sensor::sm_clock;
}

// One sensor of one device.
class Gauge {
 public:
  void add(const SensorInfo& info, const Sample& sample, double value) {
    const double weight = sample.duration > Duration{} ? seconds(sample.duration) : 1;
    if (weight_ == 0) value_ = 0;
    weight_ += weight;
    if (info.unit == "%" || info.unit == "W") {
      value_ += (value - value_) * (weight / weight_);
    } else {
      value_ = info.kind == SeriesKind::mask ? static_cast<unsigned>(value_) | static_cast<unsigned>(value) : value;
    }
    const Duration spacing = last_ ? std::min(sample.start - *last_, kLongestHold / kMissedReadings) : Duration{};
    const Duration hold = std::max(kMissedReadings * spacing, kShortestHold);
    until_ = sample.duration > Duration{} ? sample.end() : sample.start + hold;
    last_ = sample.start;
  }

  bool stands_after(Time time) const { return last_ && (weight_ > 0 || until_ > time); }

  // Ends the step that started at `start`.
  SensorReading take(const SensorInfo& info, Time start) {
    const bool stands = goes_stale(info) ? stands_after(start) : last_.has_value();
    weight_ = 0;
    if (!stands) return Absent::not_sampled;
    return Measurement{value_, *last_};
  }

 private:
  double value_ = 0;
  double weight_ = 0;  // of the samples in this step
  std::optional<Time> last_;
  Time until_;
};

struct Target {
  std::size_t device = 0;
  Sensor sensor{};
};

std::vector<DeviceProcess> processes_on(const Catalog& catalog, DeviceId device) {
  std::map<ProcessId, DeviceProcess> found;
  for (const Track& track : catalog.tracks) {
    if (track.device != device || !is_set(track.process)) continue;
    const Process& process = catalog.processes[track.process];
    found[track.process] = {.pid = process.pid, .start_ticks = process.start_ticks, .command = process.command};
  }
  std::vector<DeviceProcess> processes;
  processes.reserve(found.size());
  for (auto& entry : found) processes.push_back(std::move(entry.second));
  return processes;
}

DeviceSnapshot describe(const Catalog& catalog, DeviceId id) {
  const Device& device = catalog.devices[id];
  const bool is_nvidia = device.uuid.starts_with("GPU-") || device.name.starts_with("NVIDIA");
  DeviceIdentity identity{.vendor = is_nvidia ? Vendor::nvidia : Vendor::other,
                          .index = device.index,
                          .uuid = device.uuid.empty() ? "device-" + std::to_string(index_of(id)) : device.uuid,
                          .name = device.name,
                          .mig_parent_uuid = device.mig_parent_uuid};
  if (device.uuid == "CPU") identity.kind = DeviceKind::cpu;
  if (!device.mig_parent_uuid.empty()) identity.kind = DeviceKind::mig_instance;
  if (catalog.hosts.id_limit() > 2) identity.name = catalog.hosts[device.host].name + ": " + identity.name;
  return {.identity = std::move(identity), .processes = processes_on(catalog, id)};
}

std::optional<Sensor> device_sensor(const Catalog& catalog, const Series& series) {
  const auto sensor = sensor_named(series.name);
  const bool is_of_device = is_set(catalog.sources[series.source].device);
  return sensor && is_of_device && info_of(*sensor).kind != SeriesKind::amount ? sensor : std::nullopt;
}

Query device_series(const Catalog& catalog) {
  Query query;
  for (const Series& series : catalog.series) {
    if (device_sensor(catalog, series)) query.series.push_back(catalog.series.id_of(series));
  }
  return query;
}

Error nothing_to_replay() {
  return {"it holds no sensor or counter samples of a device", "see its kernels with warpglass report"};
}

class MomentFold {
 public:
  explicit MomentFold(const Catalog& catalog) : catalog_(catalog), targets_(catalog.series.id_limit()) {
    const auto place = [&](const Series& series) {
      const DeviceId id = catalog.sources[series.source].device;
      return std::tuple{catalog.devices[id].host, catalog.devices[id].index, id};
    };
    std::map<std::tuple<HostId, std::int64_t, DeviceId>, std::size_t> order;
    for (const Series& series : catalog.series) {
      if (device_sensor(catalog, series)) order[place(series)];
    }
    for (auto& [key, at] : order) {
      at = devices_.size();
      devices_.push_back({.id = std::get<DeviceId>(key)});
      moment_.machine.devices.push_back(describe(catalog, devices_.back().id));
    }
    for (const Series& series : catalog.series) {
      const auto sensor = device_sensor(catalog, series);
      if (sensor) targets_[index_of(catalog.series.id_of(series))] = Target{order[place(series)], *sensor};
    }
    moment_.machine.notices = {{"in a replay, health is judged from the recorded sensors alone, and not from Xids"}};
  }

  void add(const Sample& sample) {
    for (const auto& [series, value] : sample.values) {
      const std::optional<Target>& target = targets_[index_of(series)];
      if (!target) continue;
      const SensorInfo& info = info_of(target->sensor);
      const bool is_just_over = info.unit == "%" && value > info.range.most && value <= info.range.most + kSlackPoints;
      if (!is_just_over && !info.range.holds(value)) continue;
      devices_[target->device].gauges[index_of(info.sensor)].add(info, sample, std::min(value, info.range.most));
    }
  }

  // Whether a step that starts then would show anything.
  bool has_readings_after(Time start) const {
    return std::any_of(devices_.begin(), devices_.end(),
                       [&](const Recorded& device) { return is_heard(device, start); });
  }

  const Moment& close(TimeRange step, Time origin) {
    for (std::size_t at = 0; at < devices_.size(); ++at) read(devices_[at], step.start, moment_.machine.devices[at]);
    moment_.machine.time = step.end;
    moment_.elapsed = step.end - origin;
    moment_.health = judge_.judge(moment_.machine);
    const auto& clock = catalog_.clock;
    while (clock.holds(next_clock()) && (!is_set(clock_) || clock[next_clock()].time <= step.end))
      clock_ = next_clock();
    if (is_set(clock_)) moment_.wall = clock[clock_].wall + (step.end - clock[clock_].time);
    return moment_;
  }

 private:
  struct Recorded {
    DeviceId id{};
    std::array<Gauge, kSensors.size()> gauges;
  };

  SnapshotId next_clock() const { return static_cast<SnapshotId>(index_of(clock_) + 1); }

  static bool is_heard(const Recorded& device, Time start) {
    return std::any_of(device.gauges.begin(), device.gauges.end(),
                       [&](const Gauge& gauge) { return gauge.stands_after(start); });
  }

  void read(Recorded& device, Time start, DeviceSnapshot& snapshot) const {
    SensorReadings& readings = snapshot.readings;
    snapshot.state = is_heard(device, start) ? DeviceState::active : DeviceState::starting;
    for (const SensorInfo& info : kSensors) {
      readings[info.sensor] = device.gauges[index_of(info.sensor)].take(info, start);
    }
    const SensorReading& reads = readings[Sensor::dram_read];
    if (const auto writes = readings.value(Sensor::dram_write); reads && writes) {
      readings[Sensor::dram] = Measurement{std::min(reads->value + *writes, 100.0), reads->time};
    }
    const auto capacity = static_cast<double>(catalog_.devices[device.id].limits.memory_bytes);
    if (!readings[Sensor::memory_total] && capacity > 0) {
      readings[Sensor::memory_total] = Measurement{capacity, start};
    }
    if (snapshot.state != DeviceState::active) readings.withdraw(Absent::not_sampled);
  }

  const Catalog& catalog_;
  std::vector<std::optional<Target>> targets_;  // by series
  std::vector<Recorded> devices_;
  HealthJudge judge_;
  SnapshotId clock_{};
  Moment moment_;
};

}  // namespace

Result<Duration> step_for(const Reader& reader, std::int64_t most_steps) {
  constexpr Duration kRoughly = std::chrono::seconds{64};
  const Query query = device_series(reader.catalog());
  if (query.series.empty()) return nothing_to_replay();
  const auto rollups = reader.sample_rollups(query, kRoughly);
  if (!rollups) return rollups.error();
  if (rollups->empty()) return nothing_to_replay();
  const auto [first, last] = std::minmax_element(rollups->begin(), rollups->end(),
                                                 [](const Rollup& a, const Rollup& b) { return a.start < b.start; });
  const Duration least = (last->start - first->start + bucket_width_for(kRoughly)) / most_steps;
  // 20 ms, 50 ms, 100 ms, 200 ms and so on.
  Duration step = kShortestStep;
  for (int turn = 0; step < least; ++turn) step = turn % 3 == 0 ? step * 5 / 2 : step * 2;
  return step;
}

Status for_each_moment(const Reader& reader, Duration step, FunctionRef<bool(const Moment&)> visit) {
  const Query query = device_series(reader.catalog());
  if (query.series.empty()) return nothing_to_replay();
  const Rows<Sample> rows = reader.samples(query);
  const Sample* sample = rows->next();
  if (!sample) return rows->status() ? nothing_to_replay() : rows->status();

  MomentFold fold{reader.catalog()};
  const Time origin = sample->start;
  Time last_end = origin;
  for (Time start = origin; sample || start < last_end; start += step) {
    if (sample && !fold.has_readings_after(start)) start += step * ((sample->start - start) / step);
    for (; sample && sample->start < start + step; sample = rows->next()) {
      fold.add(*sample);
      last_end = std::max(last_end, sample->end());
    }
    if (!fold.has_readings_after(start) && !sample) break;
    if (!visit(fold.close({start, start + step}, origin))) break;
  }
  return rows->status();
}

}  // namespace warpglass::top
