#include "report/report.hpp"

#include <boost/json.hpp>

#include <random>

#include "analysis/simulation_test.hpp"
#include "support/golden.hpp"

namespace warpglass::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

class ReportTest : public SimulationTest {
 protected:
  // Something for every section.
  void train_with_a_slow_loader() {
    Catalog& catalog = recording.catalog();
    catalog.sources.add({.kind = SourceKind::process, .name = "process"});
    catalog.sources.add(
        {.kind = SourceKind::counters, .method = "NVML utilisation", .why = "counters are for administrators only"});
    catalog.report({ProblemKind::dropped, 12, "events came faster than the recorder took them", "raise --buffer-size"});
    program.process().command = "python train.py";
    program.process().exit_code = 0;
    program.device().limits.compute_major = 9;
    const StackId loading = program.stack({{"main", "/app/train.py", 7}, {"load_batch", "/app/train.py", 41}});
    program.work(15ms, loading);
    program.allocate(1, 1 << 30);
    repeat(25, [&] {
      program.within(SpanKind::range, "step", [&] {
        program.work(60ms, loading);
        program.copy(kPageableUpload, 100 << 20, 15ms);
        program.within(SpanKind::range, "forward", [&] { program.kernel("convolve", 18ms); });
        program.kernel("ncclDevKernel_AllReduce", 1ms);
        program.kernel("update", 3ms);
        program.wait();
      });
      program.read(program.host_time(), {{Sensor::power, 250}, {Sensor::throttle_reasons, 4}});
    });
  }
  std::string text(const TextOptions& options = {}) { return text_report(analysed(), options); }
};

TEST_F(ReportTest, TheTextIsPinned) {
  train_with_a_slow_loader();
  EXPECT_TRUE(matches_golden("slow_loader.txt", text()));
  EXPECT_TRUE(matches_golden("slow_loader_brief.txt", text({.width = 80, .brief = true})));
}

TEST_F(ReportTest, NoLineIsWiderThanThePage) {
  train_with_a_slow_loader();
  program.kernel(std::string(500, 'k'), 1s);
  for (const std::size_t width : {80, 100, 120}) {
    const std::string report = text({.width = width});
    for (const std::string_view line : split(report, '\n')) EXPECT_LE(text_width(line), width) << line;
  }
}

TEST_F(ReportTest, TooLittleToJudgeGetsAPlainSentence) {
  EXPECT_EQ(text(), "Nothing was recorded.\n\nNothing was lost.\n");
  program.call("cuInit", 2ms);
  EXPECT_THAT(text(), StartsWith("No GPU work was recorded in 2.00 ms.\n"));
  program.kernel("only", 0us);
  EXPECT_THAT(text(), StartsWith("The GPU ran one kernel, which took 0 ns.\n"));
  EXPECT_THAT(text(), Not(testing::ContainsRegex("nan|inf")));
  EXPECT_TRUE(boost::json::parse(json_report(analysed())).at("steps").is_null());
}

TEST_F(ReportTest, NamesCannotReachTheTerminalAndColourComesOnlyWhenAsked) {
  program.within(SpanKind::range, "\x1b[2Jrange", [&] { program.kernel("\x1b[31mkernel\n", 1ms); });
  EXPECT_THAT(text(), Not(HasSubstr("\x1b")));
  EXPECT_THAT(text({.colour = true}), StartsWith("\x1b[1mThe GPU ran"));
}

TEST_F(ReportTest, TheJsonKeepsItsContract) {
  train_with_a_slow_loader();
  const boost::json::value report = boost::json::parse(json_report(analysed()));
  EXPECT_EQ(report.at_pointer("/devices/0/kernels"), 75);
  EXPECT_EQ(report.at_pointer("/devices/0/copies"), 25);
  EXPECT_EQ(report.at_pointer("/devices/0/compute_us"), 25 * 21'000);
  EXPECT_EQ(report.at_pointer("/devices/0/exposed_communication_us"), 25 * 1'000);
  EXPECT_EQ(report.at_pointer("/devices/0/exposed_copy_us"), 25 * 15'000);
  EXPECT_EQ(report.at_pointer("/steps/count"), 25);
  EXPECT_NEAR(report.at_pointer("/steps/mean_ms").to_number<double>(), 97, 0.1);
  EXPECT_EQ(report.at_pointer("/findings/0/cause"), "host-stall");
  EXPECT_EQ(report.at_pointer("/findings/0/where"),
            boost::json::parse(R"({"file": "/app/train.py", "line": 41, "function": "load_batch"})"));
  EXPECT_EQ(report.at_pointer("/kernels/0/name"), "convolve");
  EXPECT_EQ(report.at_pointer("/loss/dropped_events"), 12);
  EXPECT_EQ(report.at_pointer("/loss/truncated"), false);
}

TEST_F(ReportTest, ReadingsThatNoDeviceCouldGiveAreLeftOut) {
  for (const double value : {1e308, 1e308, 1e30}) {
    program.work(1s);
    program.read(program.host_time(), {{Sensor::power, value}, {Sensor::busy, value}});
  }
  EXPECT_THAT(text(), testing::ContainsRegex("Power +1e\\+30 W"));
  EXPECT_THAT(text(), Not(testing::ContainsRegex("\\b(nan|inf)\\b")));
}

TEST_F(ReportTest, OfTooManyRangesThoseWithTheMostTimeAreShown) {
  for (int range = 1; range <= 40; ++range)
    program.within(SpanKind::range, "block_" + std::to_string(range), [&] { program.work(1ms * range); });
  EXPECT_THAT(text(), testing::AllOf(HasSubstr("block_40 "), HasSubstr("block_11 "), Not(HasSubstr("block_10 ")),
                                     Not(HasSubstr("GPU time"))));
}

void expect_documented(const boost::json::value& value, const std::string& manual) {
  if (const auto* items = value.if_array()) {
    for (const auto& item : *items) expect_documented(item, manual);
  }
  if (!value.is_object()) return;
  for (const auto& field : value.get_object()) {
    const std::string key{field.key()};
    EXPECT_TRUE(contains(manual, "`" + key + "`")) << key;
    if (key != "kernels" && key != "reasons_pct") expect_documented(field.value(), manual);
  }
}

TEST_F(ReportTest, EveryKeyAndEveryCauseIsDocumented) {
  train_with_a_slow_loader();
  expect_documented(boost::json::parse(json_report(analysed())), contents_of(source_path("docs/report.md")));
  const std::string findings = contents_of(source_path("docs/findings.md"));
  for (const std::string cause : enum_names(Cause{})) EXPECT_TRUE(contains(findings, "### `" + cause + "`")) << cause;
}

// Files claim any time and any size, in any order.
TEST(Report, NonsenseGivesAValidReport) {
  std::mt19937_64 random;
  for (int round = 0; round < 200; ++round) {
    MemoryRecording recording;
    std::array programs{SimulatedProgram{recording, 0, "a"}, SimulatedProgram{recording, 1, "b"}};
    const std::int64_t limit = round % 2 == 0 ? kMaxNanoseconds : 1'000'000;
    const auto any = [&] {
      return static_cast<std::int64_t>(random() % limit) >> (random() % 4 == 0 ? random() % 60 : 0);
    };
    constexpr std::array kNames{"gemm",
                                "nccl",
                                "cudaLaunchKernel",
                                "cudaFree",
                                "cudaStreamSynchronize",
                                "ProfilerStep#1",
                                "Memcpy HtoD (Pageable -> Device)",
                                "Migration HtoD"};
    for (int row = 0; row < round; ++row) {
      SimulatedProgram& program = programs[random() % 2];
      const Time start = time_at(any() - limit / 2);
      recording.sink().add(Span{.start = start,
                                .duration = Duration{round % 4 < 2 ? any() : any() / 100},
                                .link = static_cast<Link>(random() % 16),
                                .bytes = any(),
                                .track = static_cast<TrackId>(random() % 5),
                                .name = program.name(kNames[random() % kNames.size()]),
                                .kind = static_cast<SpanKind>(random() % 8)});
      program.read(start, {{Sensor::memory_used, static_cast<double>(any())}, {Sensor::busy, 1e300}});
      program.allocate(random() % 4, any() - limit / 2);
    }
    const Analysis analysis = must(analyse(recording.read()));
    EXPECT_TRUE(boost::json::parse(json_report(analysis)).is_object());
    EXPECT_THAT(text_report(analysis, {}), Not(testing::ContainsRegex("\\b(nan|inf)\\b")));
  }
}

}  // namespace
}  // namespace warpglass::test
