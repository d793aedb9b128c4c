#include <boost/json.hpp>

#include "analysis/kernels/kernel_findings.hpp"
#include "analysis/kernels/test_timeline.hpp"
#include "formats/import.hpp"

namespace warpglass {
namespace {

using namespace test;

// A run of the H100, over the steps that were timed.
struct RealRun {
  RealRun(const std::string& folder, const std::string& variant)
      : truth(boost::json::parse(contents_of(data_path("recordings/" + folder + "/truth.json")))) {
    const auto time_of = [&](const char* key) {
      return Time{rounded_duration(truth.at(variant).at(key).as_double() * 1e3)};
    };
    const TimeRange steady{time_of("steady_from_us"), time_of("steady_to_us")};
    MemoryRecording recording;
    must(import_trace(data_path("recordings/" + folder + "/" + variant + ".trace.json.gz"), recording.sink()));
    facts = kernel_facts_of(recording.read(), steady);
    Duration busy{};
    for (const Kernel& kernel : facts.steady.at(0).kernels) busy += kernel.durations.total;
    findings = kernel_findings(facts, {facts.steady[0].id, steady.length(), busy});
  }

  boost::json::value truth;
  KernelFacts facts;
  std::vector<Finding> findings;
};

TEST(RealKernels, ShowThePlantedCauseAndItsGain) {
  SKIP_WITHOUT_TEST_DATA();
  for (const char* folder : {"branch-per-lane", "column-walk", "eight-blocks", "fp32-training", "handwritten-gelu",
                             "odd-vocabulary", "shared-memory-hog"}) {
    const RealRun slow{folder, "slow"};
    ASSERT_EQ(slow.findings.size(), 1) << folder;
    EXPECT_EQ(name_of(slow.findings[0].cause), slow.truth.at("cause").as_string().c_str());
    EXPECT_THAT(*slow.findings[0].speedup / slow.truth.at("speedup").as_double(),
                testing::AllOf(testing::Gt(1 / 1.5), testing::Lt(1.5)))
        << folder;
    EXPECT_THAT(RealRun(folder, "fixed").findings, testing::IsEmpty()) << folder;
  }
}

TEST(RealKernels, AreHealthyNearTheirCeiling) {
  SKIP_WITHOUT_TEST_DATA();
  for (const char* folder : {"healthy-gemm", "healthy-with-nvtx"}) {
    const RealRun run{folder, "run"};
    EXPECT_THAT(run.findings, testing::IsEmpty()) << folder;
    EXPECT_THAT(nearest_ceiling(run.facts, run.facts.steady[0].id).value(),
                testing::ContainsRegex("reach 9.% of the tensor cores"));
  }
}

TEST(RealKernels, HaveTheCountersThatNsightComputeMeasures) {
  SKIP_WITHOUT_TEST_DATA();
  for (const std::string folder :
       {"branch-per-lane", "column-walk", "eight-blocks", "handwritten-gelu", "shared-memory-hog"}) {
    const RealRun run{folder, "slow"};
    const boost::json::value answers = boost::json::parse(contents_of(data_path("recordings/" + folder + "/ncu.json")));
    for (const boost::json::value& answer : answers.as_array()) {
      const Kernel& kernel = kernel_named(run.facts, answer.at("name").as_string().c_str());
      for (const Rate rate : {Rate::tensor_active, Rate::dram, Rate::occupancy, Rate::threads_per_warp}) {
        const boost::json::value* wanted = answer.as_object().if_contains(std::string{name_of(rate)});
        ASSERT_EQ(kernel.counters[rate].has_value(), wanted != nullptr) << kernel.name << " " << name_of(rate);
        if (wanted == nullptr) continue;
        EXPECT_NEAR(kernel.counters[rate]->value, wanted->as_double(), rate == Rate::threads_per_warp ? 0.4 : 2)
            << kernel.name;
      }
    }
  }
}

void expect_row_of_nsight(const KernelFacts& facts, std::string_view line) {
  const std::vector<std::string_view> cells = split(line, ',');
  constexpr std::size_t kNameColumn = 8;
  std::string_view name = line.substr(cells.at(kNameColumn).data() - line.data());
  if (name.starts_with('"')) name = name.substr(1, name.size() - 2);
  const DurationStatistics& times = kernel_named(facts, name).durations;
  const std::array<std::int64_t, 7> ours{times.total.count(),
                                         times.count,
                                         times.mean.count(),
                                         times.median.count(),
                                         times.min.count(),
                                         times.max.count(),
                                         times.deviation.value_or(Duration{}).count()};
  for (std::size_t index = 0; index < ours.size(); ++index) {
    EXPECT_NEAR(static_cast<double>(ours[index]), std::stod(std::string{cells[index + 1]}), 0.55)
        << name << " " << index;
  }
}

TEST(RealKernels, HaveTheTableOfNsightSystems) {
  SKIP_WITHOUT_TEST_DATA();
  for (const std::string name : {"h100_2gpu_1s", "mfu_2gpu_before"}) {
    MemoryRecording recording;
    must(import_trace(data_path("public/traces/nsys-ai/" + name + ".sqlite.gz"), recording.sink()));
    const KernelFacts facts = kernel_facts_of(recording.read());
    const std::string table =
        contents_of(data_path("public/traces/nsys-ai/nsys-stats/" + name + ".cuda_gpu_kern_sum.csv"));
    const std::vector<std::string_view> lines = split(trimmed(table), '\n');
    ASSERT_EQ(facts.table.size(), lines.size() - 1);
    for (std::size_t row = 1; row < lines.size(); ++row) expect_row_of_nsight(facts, trimmed(lines[row]));
  }
}

}  // namespace
}  // namespace warpglass
