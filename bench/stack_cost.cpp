// stack_cost watch FILE PID PAIRS  samples the process in every other window, and prints for each pair of windows its
//                                  progress in a second with and without sampling, the sampler's share of a core, and
//                                  its samples in a second.
// stack_cost spin|switch FILE      is a native program to watch. Progress is a count in the first 8 bytes of FILE.

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <thread>

#include "capture/stacks/stack_sampler.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;
using Progress = volatile std::uint64_t;

struct DiscardingSink : Sink {
  Catalog rows;
  std::int64_t events = 0;

  Catalog& catalog() override { return rows; }
  void add(const Span&) override {}
  void add(const Event&) override { ++events; }
  void add(const Allocation&) override {}
  void add(const Sample&) override {}
};

void watch(const Progress& progress, std::int64_t pid, int pairs) {
  DiscardingSink sink;
  const ProcessId process = sink.rows.processes.add({.pid = pid});
  StackSampler sampler{sink, {}, [](ProcessId, std::int64_t) { return TrackId{}; }};
  const auto window = [&](bool is_sampled) {
    is_sampled ? sampler.watch_process(process) : sampler.forget_process(process);
    std::this_thread::sleep_for(30ms);
    sampler.drain();
    const std::tuple before{now(), progress + 0, std::clock(), sink.events};
    std::this_thread::sleep_for(100ms);
    sampler.drain();
    const double elapsed = seconds(now() - std::get<0>(before));
    return std::array{static_cast<double>(progress - std::get<1>(before)) / elapsed,
                      static_cast<double>(std::clock() - std::get<2>(before)) / CLOCKS_PER_SEC / elapsed,
                      static_cast<double>(sink.events - std::get<3>(before)) / elapsed};
  };
  for (int pair = 0; pair < pairs; ++pair) {
    const auto [with, core_share, rate] = window(true);
    fmt::print("{} {} {} {}\n", with, window(false)[0], core_share, rate);
  }
}

[[gnu::noinline]] void spin(Progress& progress, int depth) {
  if (depth > 0) spin(progress, depth - 1);
  for (std::uint64_t value = 1; progress != UINT64_MAX;) {
    for (int step = 0; step < 1000; ++step) value ^= value << 7 ^ value >> 9;
    progress = progress + (value != 0 ? 1 : 0);
  }
  progress = 0;
}

// The worst case for a timer that the kernel starts and stops with the thread: two threads that take turns on one core.
void keep_switching(Progress& progress) {
  cpu_set_t core{};
  CPU_SET(sched_getcpu(), &core);
  std::array<int, 2> there{};
  std::array<int, 2> back{};
  if (sched_setaffinity(0, sizeof core, &core) != 0 || pipe(there.data()) != 0 || pipe(back.data()) != 0) return;
  const std::jthread echo{[&] {
    for (char byte = 0; read(there[0], &byte, 1) == 1 && write(back[1], &byte, 1) == 1;) continue;
  }};
  for (char byte = 0; write(there[1], &byte, 1) == 1 && read(back[0], &byte, 1) == 1;) progress = progress + 1;
}

}  // namespace
}  // namespace warpglass

int main(int count, char** words) {
  using namespace warpglass;
  if (count < 3) return 2;
  void* page = mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED, open(words[2], O_RDWR), 0);
  if (page == MAP_FAILED) return 2;
  auto& progress = *static_cast<Progress*>(page);
  const std::string_view mode = words[1];
  if (mode == "spin") spin(progress, 20);
  if (mode == "switch") keep_switching(progress);
  if (mode != "watch" || count != 5) return 2;
  watch(progress, std::atoi(words[3]), std::atoi(words[4]));
  return 0;
}
