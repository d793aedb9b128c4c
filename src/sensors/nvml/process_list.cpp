#include "sensors/nvml/process_list.hpp"

#include <algorithm>
#include <cstring>

#include "base/numbers.hpp"

namespace warpglass::nvml {
namespace {

constexpr unsigned kUsualCount = 128;
constexpr unsigned kMostRecords = 1 << 16;
constexpr unsigned kMostPid = 1 << 22;
constexpr std::size_t kLongestRecord = 32;
constexpr unsigned char kUntouched = 0xA5;
// The call takes over a millisecond.
constexpr Duration kActivityPeriod = std::chrono::seconds{3};

// Calls again with more room while the driver asks for it.
template <class Call>
int with_enough_room(unsigned& count, const Call& call) {
  for (unsigned room = kUsualCount;; room = 2 * std::max(count, room)) {
    count = room;
    const int code = call();
    if (code != kTooSmall || count > kMostRecords || room > kMostRecords) {
      count = std::min(count, room);
      return code;
    }
  }
}

// No symbol tells the size of a record for sure, but how far the driver wrote does.
std::size_t stride_of(const std::vector<unsigned char>& bytes, std::size_t count) {
  const auto last = std::find_if(bytes.rbegin(), bytes.rend(), [](unsigned char byte) { return byte != kUntouched; });
  const std::size_t written = bytes.rend() - last;
  return std::clamp(rounded_up(divided_up(written, count), alignof(ProcessRecord)), sizeof(ProcessRecord),
                    kLongestRecord);
}

int add_processes(const std::array<Api::ListProcesses, 3>& versions, Handle handle, std::vector<DeviceProcess>& into) {
  const auto* const call =
      std::find_if(versions.begin(), versions.end() - 1, [](const auto& one) { return one.exists(); });
  std::vector<unsigned char> bytes;
  unsigned count = 0;
  const int code = with_enough_room(count, [&] {
    bytes.assign(count * kLongestRecord, kUntouched);
    return (*call)(handle, &count, bytes.data());
  });
  if (code != 0 || count == 0) return code;

  const std::size_t stride = stride_of(bytes, count);
  for (std::size_t at = 0; at < count; ++at) {
    ProcessRecord record;
    std::memcpy(&record, &bytes[at * stride], sizeof record);
    const auto is_same = [&](const DeviceProcess& other) { return other.pid == record.pid; };
    if (record.pid == 0 || record.pid > kMostPid || std::any_of(into.begin(), into.end(), is_same)) continue;
    DeviceProcess& process = into.emplace_back(DeviceProcess{.pid = record.pid});
    // WSL gives all ones.
    if (info_of(Sensor::memory_used).range.holds(static_cast<double>(record.memory_bytes))) {
      process.memory_bytes = static_cast<std::int64_t>(record.memory_bytes);
    }
  }
  return 0;
}

}  // namespace

Expected<std::vector<DeviceProcess>, Absent> list_processes(const Gpu& gpu) {
  std::vector<DeviceProcess> processes;
  if (const int code = add_processes(gpu.api->compute_processes, gpu.handle, processes)) return absence_for(code);
  add_processes(gpu.api->graphics_processes, gpu.handle, processes);
  return processes;
}

void ProcessWatch::read_activity(const std::vector<DeviceProcess>& processes, std::int64_t& discarded) {
  activity_read_at_ = now();
  busy_pct_.clear();
  const std::uint64_t since_us = nanoseconds(wall_now() - kActivityPeriod) / 1000;
  std::vector<ProcessSample> samples;
  unsigned count = 0;
  const int code = with_enough_room(count, [&] {
    samples.assign(count, {});
    return gpu_.api->process_samples(gpu_.handle, samples.data(), &count, since_us);
  });
  if (code != 0 && code != kNotFound) return;
  samples.resize(code == 0 ? count : 0);

  // The driver has samples only of those that worked. The latest is kept.
  for (const DeviceProcess& process : processes) busy_pct_[process.pid] = 0;
  std::sort(samples.begin(), samples.end(),
            [](const auto& a, const auto& b) { return a.timestamp_us < b.timestamp_us; });
  for (const ProcessSample& sample : samples) {
    if (!info_of(Sensor::busy).range.holds(sample.sm_pct)) {
      ++discarded;
      busy_pct_.erase(sample.pid);
    } else if (busy_pct_.contains(sample.pid)) {
      busy_pct_[sample.pid] = sample.sm_pct;
    }
  }
}

std::vector<DeviceProcess> ProcessWatch::read(std::int64_t& discarded) {
  auto processes = list_processes(gpu_);
  if (!processes || processes->empty()) return {};
  if (!activity_read_at_ || now() - *activity_read_at_ >= kActivityPeriod) read_activity(*processes, discarded);
  for (DeviceProcess& process : *processes) {
    if (const auto found = busy_pct_.find(process.pid); found != busy_pct_.end()) process.busy_pct = found->second;
  }
  namer_.describe(*processes);
  return std::move(*processes);
}

}  // namespace warpglass::nvml
