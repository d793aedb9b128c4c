#include "sensors/processes.hpp"

#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "base/files.hpp"
#include "base/proc.hpp"
#include "base/text.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kContainerIdLength = 64;
constexpr std::size_t kPodUidLength = 36;
constexpr std::size_t kLongestCommand = 512;
constexpr Duration kPatienceForName = std::chrono::milliseconds{300};

std::string name_of_user(uid_t uid) {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 4096> strings;
  getpwuid_r(uid, &entry, strings.data(), strings.size(), &found);
  return found ? repaired_utf8(found->pw_name) : std::to_string(uid);
}

bool has_only(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

// Takes one folder of a cgroup's path, as cgroupfs or systemd names it.
void read_cgroup_part(std::string_view part, bool is_slurm, DeviceProcess& process) {
  const std::string_view stem = part.substr(0, part.find('.'));
  if (const std::string_view id = stem.substr(stem.rfind('-') + 1);
      id.size() == kContainerIdLength && has_only(id, "0123456789abcdef")) {
    process.container = id;
  }
  if (const std::size_t pod = stem.rfind("pod"); pod != std::string_view::npos) {
    if (const std::string_view uid = stem.substr(pod + 3);
        uid.size() == kPodUidLength && has_only(uid, "0123456789abcdef-_")) {
      process.pod = uid;
      std::replace(process.pod.begin(), process.pod.end(), '_', '-');
    }
  }
  if (is_slurm && part.starts_with("job_") && has_only(part.substr(4), "0123456789"))
    process.slurm_job = part.substr(4);
}

}  // namespace

ProcessNamer::ProcessNamer(const Sysroot& root, std::string device_prefix)
    : proc_(root / "/proc"), device_prefix_(std::move(device_prefix)) {
  // Only the host's namespace shows the kernel's threads.
  if (attribute_text(proc_ + "/2/comm") == "kthreadd") device_prefix_.clear();
}

// Names may come over the network, and a directory server that is down must not make the GPU's driver seem hung.
std::string ProcessNamer::user_of(std::string_view status) {
  const auto number = leading_number(value_after(status, "Uid:"));
  if (!number || *number < 0 || *number > UINT32_MAX) return "";
  const auto uid = static_cast<uid_t>(*number);
  const auto has_come = [](const std::shared_future<std::string>& name, Duration patience = {}) {
    return name.wait_for(patience) == std::future_status::ready;
  };
  if (latest_name_.valid() && !has_come(latest_name_)) return std::to_string(uid);
  std::packaged_task<std::string()> ask{[uid] { return name_of_user(uid); }};
  latest_name_ = ask.get_future();
  std::thread{std::move(ask)}.detach();
  return has_come(latest_name_, kPatienceForName) ? latest_name_.get() : std::to_string(uid);
}

DeviceProcess ProcessNamer::look_up(std::int64_t pid, std::int64_t start_ticks, bool is_certain) {
  const std::string folder = proc_ + "/" + std::to_string(pid);
  if (!is_certain && !device_prefix_.empty() && descriptors_of(folder, device_prefix_).empty()) {
    return {.pid = pid, .start_ticks = start_ticks, .is_foreign = true};
  }
  DeviceProcess process{.pid = pid, .start_ticks = start_ticks, .user = user_of(attribute_text(folder + "/status"))};
  process.command = shortened(repaired_utf8(joined(process_arguments(pid, proc_), " ")), kLongestCommand);
  if (process.command.empty()) process.command = attribute_text(folder + "/comm");
  read_cgroup(attribute_text(folder + "/cgroup"), process);
  return process;
}

void ProcessNamer::describe(std::vector<DeviceProcess>& processes, const std::set<std::int64_t>& certain) {
  std::map<std::int64_t, DeviceProcess> still_known;
  for (DeviceProcess& process : processes) {
    const auto stat = process_stat(process.pid, proc_);
    process.is_foreign = !stat;
    if (!stat) continue;
    const auto known = known_.find(process.pid);
    const bool is_same = known != known_.end() && known->second.start_ticks == stat->start_ticks;
    DeviceProcess described =
        is_same ? known->second : look_up(process.pid, stat->start_ticks, certain.contains(process.pid));
    still_known[process.pid] = described;
    described.memory_bytes = process.memory_bytes;
    described.busy_pct = process.busy_pct;
    process = std::move(described);
  }
  known_ = std::move(still_known);
  std::sort(processes.begin(), processes.end(), [](const DeviceProcess& a, const DeviceProcess& b) {
    return std::tie(b.memory_bytes, a.pid) < std::tie(a.memory_bytes, b.pid);
  });
}

void read_cgroup(std::string_view text, DeviceProcess& process) {
  for (const std::string_view line : split(text, '\n')) {
    for (const std::string_view part : split(line, '/')) read_cgroup_part(part, contains(line, "slurm"), process);
  }
}

std::vector<OpenDescriptor> descriptors_of(const std::string& process_folder, std::string_view target_prefix) {
  const std::string folder = process_folder + "/fd/";
  std::vector<OpenDescriptor> descriptors;
  for (const std::string& number : list_directory(folder)) {
    std::array<char, 64> buffer;
    const ssize_t length = readlink((folder + number).c_str(), buffer.data(), buffer.size());
    const std::string_view target(buffer.data(), std::max<ssize_t>(length, 0));
    if (target.starts_with(target_prefix)) descriptors.push_back({number, std::string(target)});
  }
  return descriptors;
}

HostMemory read_host_memory(const Sysroot& root) {
  const std::string text = attribute_text(root / "/proc/meminfo");
  HostMemory memory;
  if (const auto kib = leading_number(value_after(text, "MemTotal:"))) memory.total = *kib * 1024;
  if (const auto kib = leading_number(value_after(text, "MemAvailable:"))) memory.available = *kib * 1024;
  if (memory.total && memory.available) memory.used = *memory.total - *memory.available;
  return memory;
}

}  // namespace warpglass
