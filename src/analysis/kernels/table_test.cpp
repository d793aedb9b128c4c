#ifdef WARPGLASS_TOOLKIT_CUPTI
#include <cuda_occupancy.h>
#endif

#include "analysis/kernels/kernel_fold.hpp"
#include "support/environment.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;

constexpr DeviceLimits kHopper{.sm_count = 132, .compute_major = 9};

LaunchShape block_of(std::int64_t threads, std::int64_t registers, std::int64_t shared_bytes) {
  return {.grid = {1000, 1, 1}, .block = {threads, 1, 1}, .registers = registers, .shared_bytes = shared_bytes};
}

TEST(Distribution, IsExactForFewValues) {
  Distribution distribution;
  for (const int ns : {40, 10, 30, 20, 100, 60}) distribution.add(Duration{ns});
  const DurationStatistics statistics = distribution.statistics();
  EXPECT_TRUE(statistics.exact);
  EXPECT_EQ(statistics.total, 260ns);
  EXPECT_EQ(statistics.min, 10ns);
  EXPECT_EQ(statistics.max, 100ns);
  EXPECT_EQ(statistics.mean, 43ns);
  EXPECT_EQ(statistics.median, 35ns);
  EXPECT_EQ(statistics.p95, 90ns);
  EXPECT_EQ(statistics.deviation, 33ns);
}

TEST(Distribution, HasNoDeviationForOneValue) {
  Distribution distribution;
  EXPECT_EQ(distribution.statistics().count, 0);
  distribution.add(5us);
  EXPECT_EQ(distribution.statistics().p99, 5us);
  EXPECT_FALSE(distribution.statistics().deviation);
}

TEST(Distribution, StaysCloseForManyValues) {
  constexpr std::int64_t kValues = 100'001;
  for (const std::int64_t unit : {1LL, 977LL, 20'000'000'000'000LL}) {
    Distribution distribution = Distribution::one_of_many(5000);
    for (std::int64_t index = 0; index < kValues; ++index) distribution.add(Duration{index * 7919 % kValues * unit});
    EXPECT_FALSE(distribution.statistics().exact);
    for (const double share : {0.001, 0.25, 0.5, 0.95, 0.99}) {
      EXPECT_NEAR(fraction(distribution.quantile(share), Duration{(kValues - 1) * unit}), share, share * 0.002);
    }
  }
}

TEST(Occupancy, NamesItsLimiter) {
  const auto limit = [](const LaunchShape& shape) {
    const Occupancy occupancy = theoretical_occupancy(shape, kHopper).value();
    return std::pair{occupancy.warps_per_sm, std::string{name_of(occupancy.limiter)}};
  };
  EXPECT_THAT(limit(block_of(256, 32, 0)), testing::Pair(64, "warps"));
  EXPECT_THAT(limit(block_of(32, 32, 0)), testing::Pair(32, "blocks"));
  EXPECT_THAT(limit(block_of(256, 65, 0)), testing::Pair(24, "registers"));
  EXPECT_THAT(limit(block_of(128, 32, 114 << 10)), testing::Pair(4, "shared-memory"));
}

TEST(Occupancy, IsAbsentWhereItCannotBeKnown) {
  EXPECT_FALSE(theoretical_occupancy(block_of(256, 32, 0), {.sm_count = 8}));
  EXPECT_FALSE(theoretical_occupancy(block_of(256, 32, 0), {.compute_major = 9, .compute_minor = 4, .warp_size = 64}));
  EXPECT_FALSE(theoretical_occupancy(block_of(0, 32, 0), kHopper));
  EXPECT_FALSE(theoretical_occupancy(block_of(256, 0, 0), kHopper));
  EXPECT_FALSE(theoretical_occupancy(block_of(1024, 255, 0), kHopper));
  EXPECT_FALSE(theoretical_occupancy(block_of(INT64_MAX, INT64_MAX, INT64_MAX), kHopper));
}

#ifdef WARPGLASS_TOOLKIT_CUPTI
// -1 when the toolkit does not know the chip.
int toolkit_blocks_per_sm(const LaunchShape& shape, const DeviceLimits& limits) {
  cudaOccDeviceProp device;
  device.computeMajor = static_cast<int>(limits.compute_major);
  device.computeMinor = static_cast<int>(limits.compute_minor);
  device.maxThreadsPerBlock = 1024;
  device.maxThreadsPerMultiprocessor = static_cast<int>(limits.threads_per_sm);
  device.regsPerBlock = device.regsPerMultiprocessor = 65536;
  device.warpSize = 32;
  device.numSms = 1;
  device.sharedMemPerBlock = 48 << 10;
  device.sharedMemPerMultiprocessor = limits.shared_bytes_per_sm;
  device.reservedSharedMemPerBlock = limits.compute_major >= 8 ? 1024 : 0;
  device.sharedMemPerBlockOptin = device.sharedMemPerMultiprocessor - device.reservedSharedMemPerBlock;
  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = 1024;
  function.numRegs = static_cast<int>(shape.registers);
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  function.maxDynamicSharedSizeBytes = device.sharedMemPerBlockOptin;
  const cudaOccDeviceState state;
  cudaOccResult result{};
  const cudaOccError error = cudaOccMaxActiveBlocksPerMultiprocessor(
      &result, &device, &function, &state, static_cast<int>(shape.block[0]), shape.shared_bytes);
  return error == CUDA_OCC_ERROR_UNKNOWN_DEVICE ? -1 : result.activeBlocksPerMultiprocessor;
}

TEST(Occupancy, AgreesWithTheToolkit) {
  for (const int capability : {70, 75, 80, 86, 87, 89, 90, 100, 110, 120}) {
    const DeviceLimits limits = completed_limits({.compute_major = capability / 10, .compute_minor = capability % 10});
    if (capability > 90 && toolkit_blocks_per_sm(block_of(32, 32, 0), limits) < 0) continue;
    for (const int threads : {1, 32, 48, 96, 128, 200, 384, 640, 1024}) {
      for (const int registers : {8, 32, 33, 41, 64, 72, 100, 168, 255}) {
        for (const int shared : {0, 1, 3073, 7169, 12'000, 33'000, 49'152, 65'536, 101'000, 200'000}) {
          const LaunchShape shape = block_of(threads, registers, shared);
          ASSERT_EQ(theoretical_occupancy(shape, limits).value_or(Occupancy{}).blocks_per_sm,
                    toolkit_blocks_per_sm(shape, limits))
              << capability << " " << threads << " " << registers << " " << shared;
        }
      }
    }
  }
}
#endif

class KernelTable : public testing::Test {
 protected:
  Span kernel(std::string_view name, Duration start, Duration duration, std::int64_t threads = 256) {
    return {.start = Time{start},
            .duration = duration,
            .track = stream,
            .name = catalog.intern(name),
            .shape = catalog.intern(block_of(threads, 32, 0)),
            .kind = SpanKind::kernel};
  }
  KernelFacts fold(const std::vector<Span>& spans, TimeRange steady = {}) const {
    KernelFold fold{catalog, steady};
    for (const Span& span : spans) fold.add(span);
    return fold.finish();
  }

  Catalog catalog;
  DeviceId device = catalog.devices.add({.limits = kHopper});
  TrackId stream = catalog.tracks.add({.device = device});
};

TEST_F(KernelTable, CoversTheWholeFileWhileRulesGetTheSteadyRange) {
  const KernelFacts facts = fold({kernel("init", 0ms, 9ms), kernel("step", 10ms, 1ms), kernel("step", 12ms, 2ms, 32)},
                                 {Time{10ms}, Time{20ms}});
  ASSERT_EQ(facts.table.size(), 2);
  EXPECT_EQ(facts.table[0].name, "init");
  const Kernel& step = facts.table[1];
  EXPECT_EQ(step.durations.total, 3ms);
  ASSERT_EQ(step.launches.size(), 2);
  EXPECT_EQ(step.launches[0].occupancy.value().share, 0.5);
  ASSERT_EQ(facts.steady_on(device)->kernels.size(), 1);
  EXPECT_EQ(facts.steady_on(device)->kernels[0].name, "step");
}

TEST_F(KernelTable, FlagsAnOverrunAndDoesNotRankOnIt) {
  const KernelFacts facts = fold({kernel("late", 0ms, 3s), kernel("real", 1ms, 90ms), kernel("dependent", 2ms, 5ms)});
  EXPECT_EQ(facts.table[0].name, "real");
  EXPECT_EQ(facts.table[0].durations.total, 90ms);
  EXPECT_EQ(facts.table[0].overruns, 0);
  EXPECT_EQ(facts.table[2].name, "late");
  EXPECT_EQ(facts.table[2].overruns, 1);
  EXPECT_EQ(facts.table[2].overrun_time, 2999ms);
}

}  // namespace
}  // namespace warpglass
