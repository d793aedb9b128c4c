#include "capture/stacks/native/cpu_timer.hpp"

#include <fmt/core.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

namespace warpglass::stacks {
namespace {

constexpr std::size_t kRingBytes = 64 << 10;
constexpr Duration kDelay = std::chrono::microseconds{50};
constexpr Duration kSlowDelay = std::chrono::milliseconds{1};
constexpr std::uint64_t kFpSpAndPc = 0b111 << 6;  // of enum perf_event_x86_regs

// What precedes the stack in a record.
struct SampleStart {
  perf_event_header header;
  std::int64_t time_ns;
  std::uint64_t abi;
  Address fp;
  Address sp;
  Address pc;
  std::uint64_t room;
};

std::size_t mapped_bytes() { return getpagesize() + kRingBytes; }

FileDescriptor open_event(std::int64_t tid, bool only_in_user_code) {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_CPU_CLOCK;
  event.sample_period = kDelay.count();
  event.disabled = 1;
  event.wakeup_events = 1;
  event.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  event.sample_regs_user = kFpSpAndPc;
  event.sample_stack_user = kCopiedStackBytes;
  event.exclude_kernel = only_in_user_code;
  event.use_clockid = 1;
  event.clockid = CLOCK_MONOTONIC;
  return FileDescriptor{static_cast<int>(syscall(SYS_perf_event_open, &event, tid, -1, -1, PERF_FLAG_FD_CLOEXEC))};
}

Error refusal(int code) {
  constexpr std::int64_t kStrictestThatAllows = 2;
  const std::int64_t level = kernel_setting("perf_event_paranoid").value_or(0);
  if (code == EACCES && level > kStrictestThatAllows) {
    return {fmt::format("kernel.perf_event_paranoid is {}", level), "sudo sysctl kernel.perf_event_paranoid=2"};
  }
  Error error = os_error("perf_event_open failed", code);
  if (code == EPERM || code == EACCES) error.fix = "allow that system call; for Docker, add --cap-add PERFMON";
  return error;
}

std::optional<StackCopy> parse_sample(std::string_view record) {
  const auto start = value_in<SampleStart>(record, 0);
  if (!start || start->abi != PERF_SAMPLE_REGS_ABI_64) return std::nullopt;
  const auto filled = value_in<std::uint64_t>(record, sizeof(SampleStart) + start->room);
  return StackCopy{time_at(start->time_ns),
                   {start->pc, start->sp, start->fp},
                   std::string{record.substr(sizeof(SampleStart), filled.value_or(0))}};
}

}  // namespace

void CpuTimer::Unmap::operator()(char* pages) const noexcept { munmap(pages, mapped_bytes()); }

Result<CpuTimer> CpuTimer::open(std::int64_t tid) {
  if (!kCanUnwind) return Error{"native stacks are unwound on x86-64 only"};
  FileDescriptor event = open_event(tid, false);
  if (!event) event = open_event(tid, true);
  if (!event) return refusal(errno);
  void* pages = mmap(nullptr, mapped_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, event.get(), 0);
  if (pages == MAP_FAILED)
    return Error{os_error("cannot map the buffer of perf_event_open").message, "raise ulimit -l"};
  return CpuTimer{std::move(event), static_cast<char*>(pages)};
}

void CpuTimer::ask() {
  set_delay(is_asked_ ? kSlowDelay : kDelay);
  if (!is_asked_) is_asked_ = ioctl(event_.get(), PERF_EVENT_IOC_REFRESH, 1) == 0;
}

void CpuTimer::await() const {
  pollfd event{event_.get(), POLLIN, 0};
  const timespec longest{0, kSlowDelay.count()};
  ppoll(&event, 1, &longest, nullptr);
}

void CpuTimer::set_delay(Duration delay) {
  std::uint64_t period = delay.count();
  if (delay != delay_ && ioctl(event_.get(), PERF_EVENT_IOC_PERIOD, &period) == 0) delay_ = delay;
}

std::optional<StackCopy> CpuTimer::take() {
  auto* control = reinterpret_cast<perf_event_mmap_page*>(pages_.get());
  const std::string_view ring{pages_.get() + getpagesize(), kRingBytes};
  const std::uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
  std::optional<StackCopy> latest;
  for (std::uint64_t tail = control->data_tail; tail < head;) {
    const auto header = value_in<perf_event_header>(ring, tail % kRingBytes);
    if (!header || header->size == 0) break;
    std::string record{ring.substr(tail % kRingBytes, header->size)};
    record += ring.substr(0, header->size - record.size());
    if (header->type == PERF_RECORD_SAMPLE) {
      is_asked_ = false;
      latest = parse_sample(record);
    }
    tail += header->size;
  }
  __atomic_store_n(&control->data_tail, head, __ATOMIC_RELEASE);
  return latest;
}

}  // namespace warpglass::stacks
