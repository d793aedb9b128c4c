#include "analysis/kernels/rules.hpp"

#include <random>

#include "analysis/kernels/kernel_findings.hpp"
#include "analysis/kernels/test_timeline.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;
using namespace test;
using testing::HasSubstr;
using testing::IsEmpty;

using Rates = std::vector<std::pair<Rate, double>>;

const Device kH100{.limits = kHopper};
const Device kA100{.limits = {.sm_count = 108, .compute_major = 8}};
const Device kCpu{.limits = {.sm_count = 16}};
const LaunchShape kFull = launch_of(100'000, 256);

// "none" when no rule fires.
std::pair<std::string, double> judged(std::string_view name, const LaunchShape& shape, const Rates& rates = {},
                                      const Device& device = kH100) {
  Kernel kernel{.name = std::string{name}, .traits = traits_of_kernel(name), .durations = {.count = 10, .total = 10ms}};
  kernel.launches = {{.shape = shape,
                      .occupancy = theoretical_occupancy(shape, device.limits),
                      .count = 10,
                      .total = 10ms,
                      .exposed = 10ms,
                      .alone = 10ms}};
  for (const auto& rate : rates) kernel.counters[rate.first] = Estimate{rate.second, 0};
  const std::optional<Diagnosis> found = diagnose({kernel, kernel.launches[0], device, true});
  return {found ? std::string{name_of(found->cause)} : "none", found ? found->gain : 1};
}

auto is(const char* cause, double gain) { return testing::Pair(cause, testing::DoubleNear(gain, gain * 0.02)); }
const auto kQuiet = is("none", 1);

TEST(KernelRules, TensorCoresUnused) {
  EXPECT_THAT(judged("ampere_sgemm_128x64_nn", kFull, {}, kA100), is("tensor-cores-unused", 13.6));
  EXPECT_THAT(judged("volta_scudnn_128x64_relu_interior_nn_v1", kFull, {}, {.limits = {.compute_major = 7}}),
              is("tensor-cores-unused", 3.2));
  EXPECT_THAT(judged("ampere_sgemm_128x64_nn", kFull, {{Rate::dram, 80}}, kA100), is("tensor-cores-unused", 2));
  EXPECT_THAT(judged("my_matmul", kFull, {{Rate::tensor_active, 0}, {Rate::fp32_active, 60}}),
              is("tensor-cores-unused", 13.6));

  EXPECT_THAT(judged("my_matmul", kFull), kQuiet);
  EXPECT_THAT(judged("ampere_dgemm_128x64_nn", kFull, {}, kA100), kQuiet);
  EXPECT_THAT(judged("cutlass_80_tensorop_s1688gemm_128x256_16x3_nn_align4", kFull), kQuiet);
  EXPECT_THAT(judged("maxwell_sgemm_128x64_nn", kFull, {}, {.limits = {.compute_major = 6}}), kQuiet);
  EXPECT_THAT(judged("volta_sgemm_128x64_nn", kFull, {},
                     {.name = "GeForce GTX 1660", .limits = {.compute_major = 7, .compute_minor = 5}}),
              kQuiet);
}

TEST(KernelRules, MisalignedGemm) {
  EXPECT_THAT(judged("cutlass_80_tensorop_f16_s16816gemm_f16_256x128_64x3_tn_align2", kFull),
              is("misaligned-gemm", 3.2));
  EXPECT_THAT(judged("cutlass_80_tensorop_s1688gemm_64x64_32x4_nn_align1", kFull, {}, kA100),
              is("misaligned-gemm", 1.9));

  EXPECT_THAT(judged("cutlass_80_tensorop_f16_s16816gemm_f16_256x128_64x3_tn_align8", kFull), kQuiet);
  EXPECT_THAT(judged("cutlass_80_tensorop_d884gemm_64x64_16x4_nn_align1", kFull), kQuiet);
  EXPECT_THAT(judged("cutlass_80_tensorop_f16_s16816gemm_f16_64x64_tn_align2", kFull, {{Rate::dram, 70}}), kQuiet);
  EXPECT_EQ(judged("cutlass_80_simt_sgemm_128x256_8x4_nt_align1", kFull).first, "tensor-cores-unused");
}

TEST(KernelRules, SmallGrid) {
  EXPECT_THAT(judged("step", launch_of(33, 1024)), is("small-grid", 4));
  EXPECT_THAT(judged("step", launch_of(33, 1024), {{Rate::dram, 40}, {Rate::sm_active, 25}}), is("small-grid", 2));
  EXPECT_THAT(judged("step", launch_of(132, 64)), is("small-grid", 14));
  EXPECT_THAT(judged("step", launch_of(2, 64, 0), {}, kCpu), is("small-grid", 8));
  EXPECT_THAT(judged("step", launch_of(1, 0, 0), {}, kCpu), is("small-grid", 16));

  EXPECT_THAT(judged("step", launch_of(120, 1024)), kQuiet);
  EXPECT_THAT(judged("step", launch_of(64, 0, 0), {}, kCpu), kQuiet);
  EXPECT_THAT(judged("step", launch_of(33, 1024), {{Rate::dram, 75}}), kQuiet);
  EXPECT_THAT(judged("ncclDevKernel_AllReduce", launch_of(16, 512)), kQuiet);
  EXPECT_THAT(judged("nvjet_tst_256x128_TNT", launch_of(132, 384, 168, 200 << 10)), kQuiet);
}

TEST(KernelRules, LowOccupancy) {
  EXPECT_THAT(judged("blur", launch_of(100'000, 64, 32, 100 << 10)), is("low-occupancy", 7));
  EXPECT_THAT(judged("blur", launch_of(100'000, 128, 255)), is("low-occupancy", 3.5));
  EXPECT_THAT(judged("blur", launch_of(100'000, 4), {{Rate::threads_per_warp, 4}}), is("low-occupancy", 7));
  EXPECT_THAT(judged("blur", launch_of(1'500'000, 32)), is("low-occupancy", 5));

  EXPECT_THAT(judged("blur", launch_of(100'000, 32)), kQuiet);
  EXPECT_THAT(judged("blur", launch_of(1'500'000, 128)), kQuiet);
  EXPECT_THAT(judged("blur", launch_of(100'000, 128, 64)), kQuiet);
  EXPECT_THAT(judged("blur", launch_of(100'000, 128, 255), {{Rate::issue_active, 85}}), kQuiet);
  EXPECT_THAT(judged("tiles", launch_of(100'000, 128, 200, 96 << 10)), kQuiet);
  EXPECT_THAT(judged("tiles", launch_of(100'000, 128, 64, 200 << 10), {{Rate::tensor_active, 40}}), kQuiet);
}

// `asked` is the bytes that L1 is asked for, over those that DRAM moves.
Rates memory_rates(double dram, double issue, double sectors_for_each_instruction, double asked, double l1_hit) {
  const double bytes = dram * 3e10;
  const double sectors = bytes * asked / 32;
  return {{Rate::dram, dram},
          {Rate::dram_bytes, bytes},
          {Rate::issue_active, issue},
          {Rate::l1_sectors, sectors},
          {Rate::warp_instructions, sectors / sectors_for_each_instruction},
          {Rate::l1_hit, l1_hit}};
}

TEST(KernelRules, UncoalescedAccess) {
  EXPECT_THAT(judged("transpose", kFull, memory_rates(20, 8, 1.8, 4.5, 10)), is("uncoalesced-access", 4));
  EXPECT_THAT(judged("row_sums", kFull, memory_rates(16, 5, 9, 8, 87)), is("uncoalesced-access", 5));
  EXPECT_THAT(judged("one_field", kFull, memory_rates(75, 3, 3, 0.5, 0)), is("uncoalesced-access", 8));
  const Rates without_sectors{
      {Rate::dram, 10}, {Rate::issue_active, 3}, {Rate::sm_active, 100}, {Rate::l2_throughput, 30}};
  EXPECT_THAT(judged("transpose", kFull, without_sectors, kA100), is("uncoalesced-access", 8));

  EXPECT_THAT(judged("wide_copy", kFull, memory_rates(85, 6, 3, 1, 0)), kQuiet);
  EXPECT_THAT(judged("stencil", kFull, memory_rates(40, 45, 0.8, 5, 75)), kQuiet);
  EXPECT_THAT(judged("transpose", kFull), kQuiet);
}

TEST(KernelRules, Divergence) {
  EXPECT_THAT(judged("shade", kFull, {{Rate::threads_per_warp, 8}, {Rate::issue_active, 90}}), is("divergence", 4));
  EXPECT_THAT(judged("shade", kFull, {{Rate::threads_per_warp, 8}, {Rate::issue_active, 90}, {Rate::dram, 40}}),
              is("divergence", 2));

  EXPECT_THAT(judged("shade", kFull, {{Rate::threads_per_warp, 25}, {Rate::issue_active, 90}}), kQuiet);
  EXPECT_THAT(judged("shade", kFull, {{Rate::threads_per_warp, 8}, {Rate::issue_active, 4}}), kQuiet);
}

TEST(KernelThresholds, OfGridsAndOccupancy) {
  EXPECT_THAT(judged("step", launch_of(92, 1024)), kQuiet);
  EXPECT_THAT(judged("step", launch_of(84, 1024)), is("small-grid", 132.0 / 84));

  // 384, 512 and 640 threads fit on an SM.
  const Rates counted{{Rate::dram, 5}, {Rate::sm_active, 100}};
  EXPECT_THAT(judged("blur", launch_of(100'000, 128, 168)), is("low-occupancy", 28.0 / 12));
  EXPECT_THAT(judged("blur", launch_of(100'000, 128, 128)), kQuiet);
  EXPECT_THAT(judged("blur", launch_of(100'000, 128, 128), counted), is("low-occupancy", 40.0 / 16));
  EXPECT_THAT(judged("blur", launch_of(100'000, 128, 96), counted), kQuiet);
  // Only the 264 blocks beyond the first wave could use more room.
  EXPECT_THAT(judged("blur", launch_of(528, 128, 255)), is("low-occupancy", 2));

  EXPECT_EQ(judged("tiles", launch_of(100'000, 128, 255), {{Rate::tensor_active, 7}}).first, "low-occupancy");
  EXPECT_THAT(judged("tiles", launch_of(100'000, 128, 255), {{Rate::tensor_active, 13}}), kQuiet);
  EXPECT_EQ(judged("tiles", launch_of(100'000, 128, 255, 6 << 10)).first, "low-occupancy");
  EXPECT_THAT(judged("tiles", launch_of(100'000, 128, 255, 8 << 10)), kQuiet);
  EXPECT_EQ(judged("tiles", launch_of(100'000, 128, 64, 96 << 10)).first, "low-occupancy");
  EXPECT_THAT(judged("tiles", launch_of(100'000, 128, 72, 96 << 10)), kQuiet);
}

TEST(KernelThresholds, OfTwoFaultsTheOneWithMoreToGainIsNamed) {
  const auto with = [](double threads) {
    return judged("shade", launch_of(66, 1024), {{Rate::threads_per_warp, threads}, {Rate::issue_active, 40}});
  };
  EXPECT_THAT(with(8), is("divergence", 4));
  EXPECT_THAT(with(20), is("small-grid", 2));
}

TEST(KernelThresholds, OfProductsOfOnesOwn) {
  const auto with = [](double tensor, double fp32) {
    return judged("my_matmul", kFull, {{Rate::tensor_active, tensor}, {Rate::fp32_active, fp32}}).first;
  };
  EXPECT_EQ(with(2, 30), "tensor-cores-unused");
  EXPECT_EQ(with(4, 30), "none");
  EXPECT_EQ(with(2, 20), "none");
}

TEST(KernelThresholds, OfSectorsAndWarps) {
  const auto with = [](double issue, double sectors, double asked, double l1_hit) {
    return judged("gather", kFull, memory_rates(2, issue, sectors, asked, l1_hit));
  };
  EXPECT_THAT(with(20, 1.6, 2.8, 90), is("uncoalesced-access", 2.8 * 1.5));
  EXPECT_THAT(with(20, 2, 2.2, 90), kQuiet);
  EXPECT_THAT(with(20, 1.4, 2.8, 90), kQuiet);
  EXPECT_THAT(with(30, 2, 2.8, 90), kQuiet);
  EXPECT_THAT(with(30, 0.5, 2.8, 0), is("uncoalesced-access", 3));
  EXPECT_THAT(with(30, 0.3, 2.8, 0), kQuiet);
  EXPECT_THAT(with(2, 2, 20, 0), is("uncoalesced-access", 12));
  EXPECT_THAT(with(2, 2, 0.7, 0), kQuiet);

  const auto issuing = [](double issue) {
    return judged("gather", kFull, {{Rate::dram, 10}, {Rate::issue_active, issue}, {Rate::sm_active, 100}}).first;
  };
  EXPECT_EQ(issuing(8), "uncoalesced-access");
  EXPECT_EQ(issuing(12), "none");

  EXPECT_THAT(judged("shade", kFull, {{Rate::threads_per_warp, 20}, {Rate::issue_active, 90}}), is("divergence", 1.6));
  EXPECT_THAT(judged("shade", kFull, {{Rate::threads_per_warp, 8}, {Rate::issue_active, 30}}),
              is("divergence", 1 / (0.25 + 0.75 / 4)));
}

class KernelFindings : public KernelTimeline {
 protected:
  std::vector<Finding> findings(double busy = 1) {
    const Duration wall = scaled(clock.time_since_epoch(), 1 / busy);
    return kernel_findings(facts({Time{}, Time{wall}}), {device, wall, clock.time_since_epoch()});
  }
  static auto only(Cause cause, double speedup) {
    return testing::ElementsAre(testing::AllOf(
        testing::Field(&Finding::cause, cause),
        testing::Field(&Finding::speedup, testing::Optional(testing::DoubleNear(speedup, speedup * 0.03)))));
  }
  void elementwise(const std::string& functor, Duration duration) {
    run("void at::native::vectorized_elementwise_kernel<4, " + functor + ">(int)", duration);
  }
  void host_call(std::string_view name, Duration duration) {
    add({.duration = duration, .track = thread, .name = catalog.intern(name), .kind = SpanKind::call});
  }
};

TEST_F(KernelFindings, JoinKernelsWithOneCauseAndSpeakOfTheWholeStep) {
  run("healthy", 20ms);
  run("first", 50ms, launch_of(33, 1024));
  run("second", 30ms, launch_of(66, 1024));
  const std::vector<Finding> found = findings();
  ASSERT_THAT(found, only(Cause::small_grid, 100 / (20 + 12.5 + 15)));
  EXPECT_EQ(
      found[0].summary,
      "The kernel first launches only 33 blocks on a device with 132 SMs. It and 1 more like it take 80% of the time.");
}

TEST_F(KernelFindings, ClaimNothingWhileTheHostIsTheLimit) {
  run("small", 50ms, launch_of(1, 1024));
  host_call("cudaLaunchKernel", 5us);
  EXPECT_THAT(findings(0.5), IsEmpty());
  host_call("cudaStreamSynchronize", 50ms);
  EXPECT_THAT(findings(0.5), only(Cause::small_grid, 2));
}

TEST_F(KernelFindings, ClaimAPartWhileTheGpuIsPartlyTheLimit) {
  run("small", 50ms, launch_of(33, 1024));
  host_call("cudaLaunchKernel", 5us);
  EXPECT_THAT(findings(0.835), only(Cause::small_grid, 1 / (1 - 0.835 * 0.75 / 2)));
}

TEST_F(KernelFindings, ClaimNothingForTheFixedTimeOfALaunch) {
  for (int index = 0; index < 100; ++index) run("short", 12us, launch_of(33, 1024));
  EXPECT_THAT(findings(), only(Cause::small_grid, 12 / (6 + 6.0 / 4)));
}

TEST_F(KernelFindings, ClaimPartOfTheTrafficBetweenProductsThatGoTo16Bits) {
  run("ampere_sgemm_128x64_nn", 50ms);
  elementwise("Gelu", 50ms);
  EXPECT_THAT(findings(), only(Cause::tensor_cores_unused, 100 / (50 / 13.6 + 50 * 0.7)));
}

TEST_F(KernelFindings, CallAKernelUnstableFromAFifthOfItsTime) {
  std::mt19937 random{3};
  for (int launch = 0; launch < 600; ++launch) run("steady", random() % 4 == 0 ? 1750us : 1ms);
  EXPECT_THAT(findings(), IsEmpty());
  for (int launch = 0; launch < 600; ++launch) run("uneven", random() % 4 == 0 ? 25ms : 10ms);
  EXPECT_THAT(findings(), testing::ElementsAre(testing::Field(&Finding::kernel, "uneven")));
}

TEST_F(KernelFindings, GiveTheSameGainWhenTheCallerLeavesOutSomeSteps) {
  run("small", 100ms, launch_of(33, 1024));
  EXPECT_THAT(kernel_findings(facts(), {device, 80ms, 80ms}), only(Cause::small_grid, 4));
}

TEST_F(KernelFindings, LeaveSmallGridsThatFillTheDeviceTogether) {
  for (int index = 0; index < 4; ++index) {
    stream = catalog.tracks.add({.device = device});
    add(kernel("part" + std::to_string(index), Time{index * 1us}, 10ms, launch_of(33, 1024)));
  }
  clock += 10ms;
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(KernelFindings, LeaveSmallGridsThatAreOverAtOnce) {
  for (int index = 0; index < 100; ++index) run("tiny", 4us, launch_of(1, 128));
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(KernelFindings, FuseAChainIntoItsLongestKernel) {
  for (int step = 0; step < 5; ++step) {
    run("nvjet_tst_TNT", 2ms);
    for (const char* functor : {"Mul", "Add", "Mul", "Add", "Mul", "Add"}) elementwise(functor, 1ms);
  }
  EXPECT_THAT(findings(), only(Cause::unfused_elementwise, 8.0 / 3));
}

TEST_F(KernelFindings, FuseEachTurnOfAnEndlessChain) {
  for (int step = 0; step < 100; ++step) {
    for (const char* functor : {"Mul", "Add", "Tanh"}) elementwise(functor, 1ms);
  }
  EXPECT_THAT(findings(), only(Cause::unfused_elementwise, 3));
}

TEST_F(KernelFindings, SeeNoChainInLoneOperatorsOrOneOperatorRepeated) {
  for (int step = 0; step < 5; ++step) {
    run("nvjet_tst_TNT", 1ms);
    elementwise("Gelu", 1ms);
    run("nvjet_tst_TNT", 1ms);
    for (int tensor = 0; tensor < 9; ++tensor) elementwise("Add", 1ms);
  }
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(KernelFindings, CallAKernelUnstableWhenItIsSlowAtRandom) {
  std::mt19937 random{3};
  for (int launch = 0; launch < 600; ++launch) run("solve", random() % 4 == 0 ? 5ms : 1ms);
  EXPECT_THAT(findings(), only(Cause::unstable_kernel, seconds(clock.time_since_epoch()) / 0.6));
}

TEST_F(KernelFindings, DoNotCallCyclesOrDriftUnstable) {
  for (int launch = 0; launch < 600; ++launch) {
    run("layers", launch % 7 < 2 ? 5ms : 1ms);
    run("growing", 100us + launch * 10us);
  }
  EXPECT_THAT(findings(), IsEmpty());
}

TEST_F(KernelFindings, SayWhichCausesNeedCounters) {
  run("nvjet_tst_TNT", 1ms);
  const KernelFacts found = facts();
  const UncheckedCauses unchecked = unchecked_kernel_causes(found, device);
  EXPECT_THAT(unchecked.causes, testing::ElementsAre(Cause::uncoalesced_access, Cause::divergence));
  EXPECT_EQ(unchecked.why, "the run has no hardware counters");
  EXPECT_THAT(nearest_ceiling(found, device).value(), HasSubstr("it takes counters"));
}

}  // namespace
}  // namespace warpglass
