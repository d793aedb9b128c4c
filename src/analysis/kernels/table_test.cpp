#ifdef WARPGLASS_TOOLKIT_CUPTI
#include <cuda_occupancy.h>
#endif

#include "analysis/kernels/kernel_search.hpp"
#include "analysis/kernels/operator_work.hpp"
#include "analysis/kernels/roofline.hpp"
#include "analysis/kernels/test_timeline.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;

using namespace test;
using testing::HasSubstr;

LaunchShape block_of(std::int64_t threads, std::int64_t registers, std::int64_t shared_bytes) {
  return launch_of(1000, threads, registers, shared_bytes);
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

TEST(Distribution, AddsAnotherAsIfItHadItsValues) {
  for (const auto& sizes : {std::pair{0, 9}, {7, 9}, {3000, 3000}, {5000, 9}, {9, 5000}}) {
    Distribution first;
    Distribution second;
    Distribution both;
    for (int index = 0; index < sizes.first + sizes.second; ++index) {
      const Duration duration{1000 + index * index % 9973};
      (index < sizes.first ? first : second).add(duration);
      both.add(duration);
    }
    first.add(second);
    const auto figures = [](const DurationStatistics& of) {
      return std::tuple{of.count, of.total, of.min, of.max, of.mean, of.median, of.p99, of.deviation, of.exact};
    };
    EXPECT_EQ(figures(first.statistics()), figures(both.statistics()));
  }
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

using KernelTable = KernelTimeline;

TEST_F(KernelTable, CoversTheWholeFileWhileRulesGetTheSteadyRange) {
  run("init", 9ms);
  run("step", 1ms);
  run("step", 2ms, launch_of(1000, 32));
  const KernelFacts found = facts({Time{9ms}, Time{20ms}});
  ASSERT_EQ(found.table.size(), 2);
  EXPECT_EQ(found.table[0].name, "init");
  const Kernel& step = found.table[1];
  EXPECT_EQ(step.durations.total, 3ms);
  ASSERT_EQ(step.launches.size(), 2);
  EXPECT_EQ(step.launches[0].occupancy.value().share, 0.5);
  ASSERT_EQ(found.steady_on(device)->kernels.size(), 1);
  EXPECT_EQ(found.steady_on(device)->kernels[0].name, "step");
}

TEST_F(KernelTable, FlagsAnOverrunAndDoesNotRankOnIt) {
  add(kernel("late", Time{}, 3s));
  add(kernel("real", Time{1ms}, 90ms));
  add(kernel("dependent", Time{2ms}, 5ms));
  const KernelFacts found = facts();
  EXPECT_EQ(found.table[0].name, "real");
  EXPECT_EQ(found.table[0].durations.total, 90ms);
  EXPECT_EQ(found.table[0].overruns, 0);
  EXPECT_EQ(found.table[2].name, "late");
  EXPECT_EQ(found.table[2].overruns, 1);
  EXPECT_EQ(found.table[2].overrun_time, 2999ms);
}

TEST_F(KernelTable, GivesAProductItsFlopsFromItsOperator) {
  const auto launch = [&](std::string_view name, Time at, Link link) {
    add({.start = at,
         .duration = 5us,
         .link = link,
         .track = thread,
         .name = catalog.intern("cudaLaunchKernel"),
         .kind = SpanKind::call});
    Span span = kernel(name, at + 10ms, 1ms);
    span.link = link;
    add(span);
  };
  add({.duration = 2ms,
       .track = thread,
       .name = catalog.intern("aten::addmm"),
       .inputs = catalog.intern(
           R"([[[8192],[8192,6000],[6000,8192],[],[]],["c10::Half","c10::Half","c10::Half","Scalar","Scalar"]])"),
       .kind = SpanKind::op});
  launch("nvjet_hsh_256x128_TNT", Time{10us}, Link{1});
  launch("splitKreduce_kernel", Time{1500us}, Link{2});
  launch("nvjet_hsh_64x8_NNT", Time{3ms}, Link{3});

  const KernelFacts found = facts();
  const Roofline roofline = kernel_named(found, "nvjet_hsh_256x128_TNT").roofline.value();
  EXPECT_NEAR(roofline.flops_per_second.value(), 2.0 * 8192 * 8192 * 6000 / 1e-3, 1e6);
  EXPECT_NEAR(roofline.compute_share.value(), 0.814, 0.001);
  EXPECT_EQ(roofline.bound, Bound::compute);
  EXPECT_FALSE(kernel_named(found, "splitKreduce_kernel").roofline);
  EXPECT_FALSE(kernel_named(found, "nvjet_hsh_64x8_NNT").roofline);
}

TEST(MatrixProduct, IsReadOnlyFromSoundShapes) {
  EXPECT_EQ(matrix_product_of("aten::bmm", R"([[[7,64,128],[7,128,32]],["float","float"]])").value().batch, 7);
  for (const char* inputs : {"", "[[[", R"([[[64,128],[127,32]],["float","float"]])", R"([[[64,128]],["float"]])",
                             R"([[[-64,128],[128,32]],["float","float"]])", R"([[[64,128],[128,32]],["long)",
                             R"([[[99999999999999999999,1],[1,1]],["float"]])"}) {
    EXPECT_FALSE(matrix_product_of("aten::mm", inputs)) << inputs;
  }
  EXPECT_FALSE(matrix_product_of("aten::add", R"([[[4,4],[4,4]],["float","float"]])"));
}

TEST(Peaks, AreMeasuredElseRatedElseFromTheClock) {
  Device card{.name = "NVIDIA H100 PCIe", .limits = kHopper};
  EXPECT_EQ(peaks_of(card, {}).memory_bytes_per_second.value().value, 2e12);
  card.measured.memory_bytes_per_second = 1'800'000'000'000;
  EXPECT_TRUE(peaks_of(card, {}).memory_bytes_per_second.value().is_measured);
  card.name = "A card to come";
  EXPECT_FALSE(peaks_of(card, {}).fp32_flops);
  EXPECT_EQ(peaks_of(card, 1e9).fp32_flops.value().value, 132 * 256e9);
}

TEST(KernelName, IsShortenedToWhatTellsItApart) {
  EXPECT_EQ(short_kernel_name("void cutlass::Kernel2<cutlass_80_simt_sgemm_nn_align1>(cutlass_80::Params)"),
            "cutlass_80_simt_sgemm_nn_align1");
  EXPECT_EQ(short_kernel_name("void at::native::vectorized_elementwise_kernel<4, at::native::CUDAFunctor_add<float>, "
                              "std::array<char*, 3ul> >(int, float)"),
            "elementwise: CUDAFunctor_add<float>");
  EXPECT_EQ(short_kernel_name("void at::native::elementwise_kernel<128, 2, at::native::gpu_kernel_impl_nocast<"
                              "at::native::CUDAFunctor_add<float> >(at::TensorIteratorBase&)::{lambda(int)#1}>(int)"),
            "elementwise: CUDAFunctor_add<float>");
  EXPECT_EQ(short_kernel_name("scale(float*, int)"), "scale");
  EXPECT_EQ(short_kernel_name(")"), ")");
  EXPECT_THAT(short_kernel_name("a\x1b[2J"), testing::Not(HasSubstr("\x1b")));
}

TEST_F(KernelTable, IsSearchedByExpressionOrByPlainText) {
  run("void ns::apply<ns::Add<float>>(float*)", 3ms);
  run("void ns::apply<ns::Mul<float>>(float*)", 2ms);
  run("tile128" + std::string(500'000, 'a'), 1ms);
  const KernelFacts found = facts();
  const auto count = [&](std::string_view pattern) { return must(kernels_matching(found, pattern)).size(); };
  EXPECT_EQ(count("(?:Add|Mul)<"), 2);
  EXPECT_EQ(count("Mul<float>>(float*"), 1);
  EXPECT_EQ(count(R"(^tile\d+(a|b)*$)"), 1);
  EXPECT_THAT(error_of(kernels_matching(found, "Div")), HasSubstr("no kernel's name matches"));
  EXPECT_THAT(error_of(kernels_matching(found, "(Div")), HasSubstr("cannot use"));
  EXPECT_THAT(error_of(kernels_matching(found, "((b{999}){999}){999}")), HasSubstr("repeats too much"));
  EXPECT_THAT(error_of(kernels_matching(found, R"((a*)*\1b)")), HasSubstr("back-references"));

  EXPECT_THAT(ncu_command(found, found.table[1], "./app").value(), HasSubstr("'regex:apply<.*Mul' --launch-skip 0"));
  catalog.devices.edit(device).limits.warp_size = 64;
  const KernelFacts on_amd = facts();
  EXPECT_FALSE(ncu_command(on_amd, on_amd.table[1], "./app"));
}

}  // namespace
}  // namespace warpglass
