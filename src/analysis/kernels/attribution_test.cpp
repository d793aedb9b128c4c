#include <cmath>
#include <map>
#include <random>

#include "analysis/intervals.hpp"
#include "analysis/kernels/least_squares.hpp"
#include "analysis/kernels/test_timeline.hpp"
#include "model/sensor_table.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;
using namespace test;
using testing::HasSubstr;

TEST(LeastSquares, MeetsTheConditionsForAnOptimum) {
  std::mt19937 random{1};
  std::normal_distribution<double> normal;
  constexpr std::size_t kSize = 12;
  int zeros = 0;
  for (int trial = 0; trial < 50; ++trial) {
    SymmetricMatrix gram{kSize};
    std::vector<double> moments(kSize);
    for (std::size_t sample = 0; sample < kSize + 3; ++sample) {
      std::vector<double> row(kSize);
      for (double& cell : row) cell = normal(random);
      const double reading = normal(random);
      for (std::size_t a = 0; a < kSize; ++a) {
        moments[a] += row[a] * reading;
        for (std::size_t b = 0; b <= a; ++b) gram.at(a, b) += row[a] * row[b];
      }
    }
    const std::vector<double> solution = solve_non_negative(gram, moments);
    const std::vector<double> fitted = gram.times(solution);
    for (std::size_t index = 0; index < kSize; ++index) {
      const double slope = fitted[index] - moments[index];
      ASSERT_GE(solution[index], 0);
      ASSERT_GT(slope, -1e-8);
      ASSERT_NEAR(slope * solution[index], 0, 1e-8);
      zeros += solution[index] == 0 ? 1 : 0;
    }
  }
  EXPECT_GT(zeros, 100);
}

// Kernels with known rates, and the samples that a device would count for them.
class Counters : public KernelTimeline {
 protected:
  using Rates = std::map<Sensor, double>;  // amounts are for each microsecond

  void work(std::string_view name, Duration duration, const Rates& rates) {
    running.emplace_back(TimeRange{clock, clock + duration}, rates);
    run(name, duration);
  }

  // `edit` may change each sample's readings.
  void sample(
      Duration interval, const std::function<void(int, Rates&)>& edit = [](int, Rates&) {}) {
    std::size_t first = 0;
    for (int index = 0; Time{interval * (index + 1)} <= clock; ++index) {
      const TimeRange range{Time{interval * index}, Time{interval * (index + 1)}};
      Rates readings;
      for (const auto& rate : running[0].second) readings[rate.first] = 0;
      while (first < running.size() && running[first].first.end <= range.start) ++first;
      for (std::size_t at = first; at < running.size() && running[at].first.start < range.end; ++at) {
        const Duration covered = overlap(range, running[at].first);
        for (const auto& rate : running[at].second) {
          const bool is_amount = info_of(rate.first).kind == SeriesKind::amount;
          readings[rate.first] += rate.second * fraction(covered, is_amount ? 1us : interval);
        }
      }
      edit(index, readings);
      Sample row{.start = range.start, .duration = interval, .source = counters};
      for (const auto& reading : readings) {
        row.values.push_back({catalog.series_named(counters, info_of(reading.first).name), reading.second});
      }
      recording.sink().add(row);
    }
  }

  static Rates rates(double tensor, double dram, double warps, double threads, double l2_hit = 0) {
    // The samples carry the hits for now; `as_hit_rate` turns them into what the hardware reports.
    return {{Sensor::sm_active, 100},           {Sensor::tensor_active, tensor},
            {Sensor::dram_read, dram / 2},      {Sensor::dram_write, dram / 2},
            {Sensor::warp_instructions, warps}, {Sensor::thread_instructions, warps * threads},
            {Sensor::l2_throughput, dram},      {Sensor::l2_hit, dram * l2_hit}};
  }
  static void as_hit_rate(Rates& readings) {
    readings[Sensor::l2_hit] /= std::max(readings[Sensor::l2_throughput], 1e-9);
  }

  void train(int steps) {
    for (int step = 0; step < steps; ++step) {
      work("product", 730us, rates(90, 20, 100, 32, 80));
      work("gather", 210us, rates(0, 80, 20, 8, 10));
      work("product", 730us, rates(90, 20, 100, 32, 80));
      work("norm", 120us, rates(0, 50, 400, 30, 40));
      clock += 377us;
    }
  }

  std::vector<std::pair<TimeRange, Rates>> running;
  SourceId counters = catalog.sources.add({.kind = SourceKind::counters, .device = device});
};

TEST_F(Counters, AreSolvedForKernelsShorterThanASample) {
  train(300);
  std::mt19937 random{2};
  sample(1ms, [&](int index, Rates& readings) {
    as_hit_rate(readings);
    readings[Sensor::dram_read] +=
        std::uniform_real_distribution<double>{-1, 1}(random)*readings[Sensor::sm_active] / 100;
    if (index % 5 == 0) readings.erase(Sensor::tensor_active);
    if (index % 50 == 1) readings[Sensor::tensor_active] = 900;  // torn
  });
  const KernelFacts found = facts();
  const KernelCounters& gather = kernel_named(found, "gather").counters;
  EXPECT_NEAR(gather.value(Rate::dram).value(), 80, 1);
  EXPECT_LT(gather[Rate::dram]->error, 1);
  EXPECT_NEAR(gather.value(Rate::tensor_active).value(), 0, 0.5);
  EXPECT_NEAR(gather.value(Rate::threads_per_warp).value(), 8, 0.2);
  EXPECT_NEAR(gather.value(Rate::l2_hit).value(), 10, 1);
  EXPECT_NEAR(gather.value(Rate::warp_instructions).value(), 20e6, 0.5e6);
  EXPECT_FALSE(gather[Rate::occupancy]);
  EXPECT_EQ(gather.more_launches, 0);
  EXPECT_NEAR(kernel_named(found, "product").counters.value(Rate::tensor_active).value(), 90, 0.5);
  EXPECT_EQ(kernel_named(found, "product").roofline->bound, Bound::compute);
  EXPECT_EQ(kernel_named(found, "gather").roofline->bound, Bound::memory);
  EXPECT_EQ(kernel_named(found, "norm").roofline->bound, Bound::latency);
}

TEST_F(Counters, AreAbsentForKernelsThatAlwaysShareTheirSamplesAlike) {
  for (int step = 0; step < 400; ++step) {
    work("first", 250us, rates(90, 20, 100, 32));
    work("second", 250us, rates(0, 80, 20, 8));
  }
  work("apart", 50ms, rates(40, 30, 50, 16));
  sample(1ms);
  const KernelFacts found = facts();
  for (const char* name : {"first", "second"}) {
    const KernelCounters& solved = kernel_named(found, name).counters;
    EXPECT_FALSE(solved[Rate::dram] || solved[Rate::tensor_active] || solved[Rate::threads_per_warp]) << name;
    EXPECT_THAT(solved.absent, HasSubstr("cannot tell"));
  }
  EXPECT_NEAR(kernel_named(found, "apart").counters.value(Rate::dram).value(), 30, 0.1);
}

TEST_F(Counters, AreAbsentWhileAnotherProgramUsesTheDevice) {
  train(50);
  clock += 30ms;
  train(50);
  sample(1ms, [](int, Rates& readings) { readings[Sensor::sm_active] = std::max(readings[Sensor::sm_active], 60.0); });
  const KernelFacts found = facts();
  EXPECT_FALSE(found.table[0].counters[Rate::dram]);
  EXPECT_THAT(found.table[0].counters.absent, HasSubstr("another program"));
}

TEST_F(Counters, IgnoreWorkThatTheTracerDidNotSee) {
  train(50);
  const TimeRange off{clock, clock + 30ms};
  running.emplace_back(off, rates(0, 90, 10, 32));
  clock = off.end;
  train(50);
  running.emplace_back(TimeRange{clock, clock + 30ms}, rates(0, 90, 10, 32));  // after the trace was cut off
  clock += 30ms;
  sample(1ms);
  catalog.coverage.add({catalog.sources.add({.kind = SourceKind::trace}), CoverageState::off, off});
  EXPECT_NEAR(kernel_named(facts(), "product").counters.value(Rate::dram).value(), 20, 2);
}

TEST_F(Counters, KeepTheMainKernelsAmongThousandsOfNames) {
  for (int index = 0; index < 3000; ++index)
    work("tuning" + std::to_string(index), 40us, rates(index % 90, 10, 50, 32));
  const Time steady = clock;
  train(200);
  sample(1ms);
  EXPECT_NEAR(kernel_named(facts({steady, clock}), "gather").counters.value(Rate::dram).value(), 80, 1);
}

TEST_F(Counters, GivePowerOnlyToKernelsThatOutlastItsLag) {
  const SourceId sensors = catalog.sources.add({.kind = SourceKind::sensors, .device = device});
  const SeriesId power = catalog.series_named(sensors, "power_watts");
  const auto draw = [&](std::string_view name, int readings, double watts) {
    for (int index = 0; index < readings; ++index) {
      run(name, 100ms);
      recording.sink().add(Sample{.start = clock, .source = sensors, .values = {{power, watts}}});
    }
  };
  draw("hot", 40, 650);
  draw("cool", 30, 200);
  draw("brief", 5, 400);
  const KernelFacts found = facts();
  EXPECT_NEAR(kernel_named(found, "hot").counters.value(Rate::power).value(), 650, 1);
  EXPECT_NEAR(kernel_named(found, "cool").counters.value(Rate::power).value(), 200, 1);
  EXPECT_FALSE(kernel_named(found, "brief").counters[Rate::power]);
}

}  // namespace
}  // namespace warpglass
