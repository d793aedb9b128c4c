// Runs a monitor for some seconds and prints what it costs, as JSON.

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <thread>

#include "analysis/health/health.hpp"
#include "base/decimal.hpp"
#include "sensors/monitor.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;

double cpu_seconds() {
  timespec used{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) * 1e-9;
}

template <class Work>
double median_us(const Work& work) {
  std::vector<Duration> times(2001);
  for (Duration& time : times) {
    const Time start = now();
    work();
    time = now() - start;
  }
  std::sort(times.begin(), times.end());
  return seconds(times[times.size() / 2]) * 1e6;
}

void measure(std::int64_t length_seconds) {
  const Monitor monitor{{.opencl = OpenClUse::never}};
  HealthJudge judge;
  monitor.wait_for_rounds(2, now() + kLongestSurvey);
  const Time start = now();
  const double cpu_at_start = cpu_seconds();
  for (std::int64_t second = 0; second < length_seconds; ++second) {
    std::this_thread::sleep_for(1s);
    judge.judge(monitor.snapshot());
  }
  const double core_pct = 100 * (cpu_seconds() - cpu_at_start) / seconds(now() - start);
  const double snapshot_us = median_us([&] { monitor.snapshot(); });
  const double judged_us = median_us([&] { judge.judge(monitor.snapshot()); });
  const double resident_kib = leading_number(value_after(attribute_text("/proc/self/status"), "VmHWM:")).value_or(0);
  fmt::print(R"({{"devices": {}, "core_pct": {}, "resident_mb": {}, "snapshot_us": {}, "judged_us": {}}})",
             monitor.snapshot().devices.size(), core_pct, resident_kib * 1024e-6, snapshot_us, judged_us);
}

}  // namespace
}  // namespace warpglass

int main(int count, char** words) {
  warpglass::measure(count > 1 ? warpglass::parse_integer(words[1]).value_or(10) : 10);
}
