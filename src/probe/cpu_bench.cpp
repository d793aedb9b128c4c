#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <future>

#include "base/decimal.hpp"
#include "base/files.hpp"
#include "base/function_ref.hpp"
#include "base/numbers.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "probe/bench.hpp"
#include "probe/cpu_kernels.hpp"

namespace warpglass::probe {
namespace {

constexpr std::size_t kSliceFloats = 1 << 18;
constexpr std::size_t kSliceBytes = kSliceFloats * sizeof(float);
constexpr std::size_t kLeastMemoryBytes = 512 << 20;
constexpr std::size_t kMemoryBytesPerCore = 32 << 20;

std::string text_of(const std::string& path) {
  auto text = read_file(path);
  return text ? std::move(*text) : "";
}

// The value of the first line of a file of /proc that has this key.
std::string proc_value(const std::string& path, std::string_view key) {
  const std::string text = text_of(path);
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with(key)) return std::string{trimmed(line.substr(line.find(':') + 1))};
  }
  return "";
}

std::size_t free_memory_bytes() {
  const std::string available = proc_value("/proc/meminfo", "MemAvailable");
  const std::int64_t free = parse_integer(split(available, ' ').front()).value_or(0) * 1024;
  return std::min(free, parse_integer(trimmed(text_of("/sys/fs/cgroup/memory.max"))).value_or(free));
}

class CpuBench final : public Bench {
 public:
  Workloads prepare(Ceiling ceiling) override {
    if (ceiling == Ceiling::memory) return memory();
    if (ceiling == Ceiling::fp32) return arithmetic();
    return Error{ceiling == Ceiling::tensor ? "not measured on a CPU" : "the CPU has none"};
  }

 private:
  // Each thread fills its own part, which puts it in the memory nearest to its core.
  Workloads memory() const {
    struct alignas(128) Part {
      std::vector<float> ones;
      std::size_t next = 0;
    };
    const auto room = uncached_bytes(free_memory_bytes(), std::max(sysconf(_SC_LEVEL3_CACHE_SIZE), 0L),
                                     std::max(kLeastMemoryBytes, cores_.size() * kMemoryBytesPerCore));
    if (!room) return room.error();
    const std::size_t slices = divided_up(*room / kSliceBytes, cores_.size());
    const auto parts = std::make_shared<std::vector<Part>>(cores_.size());
    on_each_core([&](std::size_t thread) { (*parts)[thread].ones.assign(slices * kSliceFloats, 1); });
    const auto run = [this, parts, slices](std::int64_t rounds) {
      return share_out(rounds, kSliceFloats, [&](std::size_t thread) {
        Part& part = (*parts)[thread];
        return add_up(std::span{part.ones}.subspan(part.next++ % slices * kSliceFloats, kSliceFloats));
      });
    };
    return std::vector<Workload>{{.method = method("reads"), .units_per_round = kSliceBytes, .run = run}};
  }

  Workloads arithmetic() const {
    constexpr int kRounds = 1 << 15;
    const double count = multiply_adds_per_round() * kRounds;
    const auto run = [this, count](std::int64_t rounds) {
      return share_out(rounds, count, [](std::size_t /*thread*/) { return multiply_add(kRounds, 1); });
    };
    return std::vector<Workload>{{.method = method("multiply-adds"), .units_per_round = 2 * count, .run = run}};
  }

  std::string method(std::string_view work) const {
    return fmt::format("{} {} on {}", vector_instructions(), work, count_of(std::ssize(cores_), "thread", "threads"));
  }

  // Threads take pieces as they go, since cores may differ in speed.
  Result<Duration> share_out(std::int64_t pieces, double count_each, FunctionRef<double(std::size_t)> work) const {
    std::atomic<std::int64_t> left = pieces;
    std::atomic<double> counted = 0;
    const Duration time = on_each_core([&](std::size_t thread) {
      double own = 0;
      while (left-- > 0) own += work(thread);
      counted += own;
    });
    const Status status = check_count(counted, count_each * static_cast<double>(pieces));
    return status ? Result<Duration>{time} : status.error();
  }

  // Gives the time from when all threads exist until the last is done.
  Duration on_each_core(FunctionRef<void(std::size_t)> work) const {
    std::vector<std::future<Time>> ends;
    // Declared last, so that the threads are let go if one of them cannot be made.
    std::promise<void> go;
    const std::shared_future<void> started = go.get_future();
    for (std::size_t thread = 0; thread < cores_.size(); ++thread) {
      ends.push_back(std::async(std::launch::async, [this, work, started, thread] {
        cpu_set_t mask{};
        CPU_SET(cores_[thread], &mask);
        sched_setaffinity(0, sizeof mask, &mask);
        started.get();
        work(thread);
        return now();
      }));
    }
    const Time start = now();
    go.set_value();
    Time last = start;
    for (auto& end : ends) last = std::max(last, end.get());
    return last - start;
  }

  std::vector<int> cores_ = allowed_cores();
};

}  // namespace

FoundDevice find_cpu() {
  std::string name = proc_value("/proc/cpuinfo", "model name");
  if (name.empty()) name = "CPU";
  return {"cpu", name, "CPU-" + name, std::ssize(allowed_cores()),
          [] { return Result<std::unique_ptr<Bench>>{std::make_unique<CpuBench>()}; }};
}

}  // namespace warpglass::probe
