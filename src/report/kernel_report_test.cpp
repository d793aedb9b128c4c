#include <boost/json.hpp>

#include "report/diff_report.hpp"
#include "report/kernel_detail.hpp"
#include "report/report.hpp"
#include "support/simulated_run.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;
using namespace test;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// Thirty steps of a kernel with the given grid, and of one whose name would clear a terminal.
Analysis analysis_of(std::int64_t blocks, Duration duration) {
  MemoryRecording recording;
  SimulatedProgram program{recording};
  program.device().limits = {.sm_count = 132, .compute_major = 9};
  program.process().command = "./app --size 3";
  const ShapeId shape = recording.catalog().intern(LaunchShape{{blocks, 1, 1}, {1024, 1, 1}, 48, 0, 96});
  Time start;
  for (int step = 0; step < 30; ++step, start += duration + 1ms) {
    program.place({.start = start,
                   .duration = duration,
                   .name = program.name("scale(float*)"),
                   .shape = shape,
                   .kind = SpanKind::kernel});
    program.place(
        {.start = start + duration, .duration = 1ms, .name = program.name("odd\x1b[2J"), .kind = SpanKind::kernel});
  }
  return must(analyse(recording.read()));
}

TEST(KernelReport, HasTheTableInJsonWithNullForWhatIsNotKnown) {
  const boost::json::value report = boost::json::parse(json_report(analysis_of(33, 8ms)));
  EXPECT_EQ(report.at_pointer("/kernels/0/name"), "scale(float*)");
  EXPECT_EQ(report.at_pointer("/kernels/0/total_us"), 240'000);
  EXPECT_EQ(report.at_pointer("/kernels/0/occupancy_limiter"), "registers");
  EXPECT_EQ(report.at_pointer("/kernels/0/shapes/0/grid/0"), 33);
  for (const char* key : {"counters/tensor_active_pct", "counters/dram_pct", "counters/occupancy_pct",
                          "counters/threads_per_warp", "bound", "energy_joules"}) {
    EXPECT_TRUE(report.at_pointer(std::string{"/kernels/0/"} + key).is_null()) << key;
  }
  EXPECT_TRUE(report.at_pointer("/kernels/1/theoretical_occupancy_pct").is_null());
}

TEST(KernelReport, GivesOneKernelInDetail) {
  Analysis analysis = analysis_of(33, 8ms);
  analysis.is_live = true;
  EXPECT_THAT(must(kernel_text_report(analysis, "^sca", {})),
              AllOf(HasSubstr("small-grid: it launches only 33 blocks"), HasSubstr("96 B of local memory"),
                    HasSubstr("50% (registers)"), HasSubstr("none: the run has no hardware counters"),
                    HasSubstr("--kernel-name scale --launch-skip 3 --launch-count 1 -o kernel ./app --size 3\n"),
                    Not(HasSubstr("odd"))));
  EXPECT_THAT(must(kernel_text_report(analysis, "odd", {})), Not(HasSubstr("\x1b")));
  const boost::json::value report = boost::json::parse(must(kernel_json_report(analysis, "scale")));
  EXPECT_EQ(report.at("kernels").as_array().size(), 1);
  EXPECT_EQ(report.at_pointer("/kernels/0/fault"), "small-grid");
}

TEST(DiffReport, LeadsWithTheChangeAndEndsWithTheGate) {
  const RunSummary fast = must(summarise_run(analysis_of(1320, 2ms), "fast.warp"));
  const RunSummary slow = must(summarise_run(analysis_of(33, 8ms), "slow.warp"));
  const Comparison comparison = must(compare_runs({fast}, {slow}, 0.1));
  EXPECT_THAT(
      diff_text_report(comparison, {}),
      AllOf(testing::StartsWith("B is 3.00 times as slow: a step took 3.00 ms in A and 9.00 ms in B.\n"),
            testing::ContainsRegex("scale +2.00 ms +8.00 ms +\\+6.00 ms"), testing::ContainsRegex("New +small-grid"),
            testing::EndsWith("Failed: +200.0% is over the limit of 10%.\n")));
  const boost::json::value report = boost::json::parse(diff_json_report(comparison));
  EXPECT_NEAR(report.at("change_pct").to_number<double>(), 200, 1e-6);
  EXPECT_EQ(report.at_pointer("/kernels/0/change_us"), 6000);
  EXPECT_EQ(report.at_pointer("/findings/new/0/cause"), "small-grid");
  EXPECT_EQ(report.at_pointer("/gate/passed"), false);
}

}  // namespace
}  // namespace warpglass
