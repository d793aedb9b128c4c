#include "sensors/faults/fault_watch.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>

#include "base/decimal.hpp"

namespace warpglass {
namespace {

// So that a flood cannot keep a thread from its other work.
constexpr int kMostReadsAtOnce = 1 << 18;
constexpr int kMostEventsAtOnce = 1000;

// The kernel's stamps count from boot, as our clock does. Those in a copy of a log may be another machine's.
std::optional<Time> time_of_boot(const Sysroot& root) {
  if (!is_regular_file(root / "/dev/kmsg")) return Time{};
  const std::string text = attribute_text(root / "/proc/uptime");
  const auto uptime = parse_scaled(std::string_view{text}.substr(0, text.find(' ')), 9);
  return uptime && *uptime >= 0 && *uptime <= kMaxNanoseconds ? std::optional{now() - Duration{*uptime}} : std::nullopt;
}

}  // namespace

Result<KernelLogWatch> KernelLogWatch::open(const Sysroot& root) {
  const std::string path = root / "/dev/kmsg";
  FileDescriptor file{::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)};
  if (file) return KernelLogWatch{std::move(file), time_of_boot(root)};
  const int code = errno;
  return Error{os_error("cannot read " + path, code).message,
               code == ENOENT
                   ? "in a container, pass --device /dev/kmsg --cap-add SYSLOG"
                   : "run as root, or sudo sysctl kernel.dmesg_restrict=0; in a container, --cap-add SYSLOG"};
}

LogNews KernelLogWatch::read() {
  std::array<char, 8192> block;
  for (int reads = 0; reads < kMostReadsAtOnce; ++reads) {
    const ssize_t count = ::read(file_.get(), block.data(), block.size());
    // EPIPE says that lines were overwritten before we came to them.
    if (count < 0 && (errno == EPIPE || errno == EINTR)) continue;
    if (count == 0) reader_.finish();
    if (count <= 0) break;
    reader_.feed({block.data(), static_cast<std::size_t>(count)});
  }
  LogNews news = reader_.take();
  for (LoggedFault& fault : news.faults) {
    fault.event.time = boot_ && fault.since_boot ? std::min(*boot_ + *fault.since_boot, now()) : now();
  }
  // The kernel's stamps drift from our clock by seconds a day, and from here on each line is fresh.
  boot_.reset();
  return news;
}

void NvmlEventWatch::watch(const FoundDevice& device) {
  if (!device.gpu || device.gpu->is_mig() || addresses_.contains(device.gpu->board)) return;
  api_ = device.gpu->api;
  if (nvml::EventSet made = nullptr; !events_ && api_->create_event_set(&made) == 0) {
    events_ = {made, [api = api_](nvml::EventSet set) { api->free_event_set(set); }};
  }
  addresses_[device.gpu->board] = device.identity.pci_address;
  if (events_) api_->register_events(device.gpu->board, nvml::kXidEvent, events_.get());
}

LogNews NvmlEventWatch::read() {
  LogNews news;
  for (int count = 0; events_ && count < kMostEventsAtOnce; ++count) {
    nvml::EventData data;
    if (api_->wait_for_event(events_.get(), &data, 0) != 0) break;
    const auto address = addresses_.find(data.device);
    if (data.type != nvml::kXidEvent || address == addresses_.end() || address->second.empty()) continue;
    FaultEvent event{.kind = FaultKind::xid,
                     .code = static_cast<std::int64_t>(data.xid),
                     .time = now(),
                     .origin = Origin::nvml,
                     .text = fmt::format("NVML reported Xid {}", data.xid)};
    if (data.mig_instance != nvml::kNoInstance) event.mig_instance = data.mig_instance;
    news.faults.push_back({address->second, "nvidia", std::move(event)});
  }
  return news;
}

}  // namespace warpglass
