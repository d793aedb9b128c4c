#include <boost/json.hpp>

#include <filesystem>

#include "analysis/simulation_test.hpp"
#include "base/decimal.hpp"
#include "formats/import.hpp"

namespace warpglass::test {
namespace {

using testing::HasSubstr;

Analysis analysed_file(const std::string& path) {
  MemoryRecording recording;
  must(import_trace(path, recording.sink()));
  Analysis analysis = must(analyse(recording.read()));
  expect_balanced_books(analysis);
  return analysis;
}

double claim_for(const Analysis& analysis, std::string_view cause) {
  for (const Finding& finding : analysis.findings) {
    if (name_of(finding.cause) == cause) return finding.speedup.value_or(100);
  }
  return 1;
}

void expect_true_step(const Analysis& analysis, const boost::json::value& variant) {
  const double parts =
      variant.at("step_ms").to_number<double>() / 1e3 / seconds(analysis.steps.value_or(Steps{}).times.mean);
  EXPECT_NEAR(parts / std::round(parts), 1, 0.05);
  // Only identical repeats may stand for a step.
  std::set<std::int64_t> sizes;
  const Steps steps = analysis.steps.value_or(Steps{});
  for (const Step& step : steps.counted) sizes.insert(step.kernels);
  EXPECT_TRUE(std::round(parts) == 1 || sizes.size() == 1);
}

TEST(RealRuns, EachPlantedCauseRanksFirstAndIsGoneWhenFixed) {
  SKIP_WITHOUT_TEST_DATA();
  int planted = 0;
  for (const auto& entry : std::filesystem::directory_iterator{data_path("recordings")}) {
    const std::filesystem::path& folder = entry.path();
    if (!exists(folder / "truth.json")) continue;
    SCOPED_TRACE(folder);
    const boost::json::value truth = boost::json::parse(contents_of(folder / "truth.json"));
    const std::string cause{truth.at("cause").as_string()};
    const bool is_healthy = cause == "none";
    const Analysis run = analysed_file(folder / (is_healthy ? "run.trace.json.gz" : "slow.trace.json.gz"));
    expect_true_step(run, truth.at(is_healthy ? "run" : "slow"));
    if (is_healthy) {
      EXPECT_THAT(run.verdict, HasSubstr("healthy"));
      continue;
    }
    ++planted;
    EXPECT_EQ(name_of(run.findings.at(0).cause), cause);
    const double ratio = run.findings.at(0).speedup.value_or(1) / truth.at("speedup").to_number<double>();
    EXPECT_LT(std::max(ratio, 1 / ratio), 2);
    const Analysis fixed = analysed_file(folder / "fixed.trace.json.gz");
    expect_true_step(fixed, truth.at("fixed"));
    EXPECT_LT(claim_for(fixed, cause), 1.3);
  }
  EXPECT_GE(planted, 15);
}

TEST(RealRuns, ResNetStallsWithoutLoaderWorkersAndNotWithThem) {
  SKIP_WITHOUT_TEST_DATA();
  const std::string folder = data_path("public/traces/kineto/2021-06/resnet50_num_workers_");
  EXPECT_EQ(analysed_file(folder + "0/worker0.1623143089861.pt.trace.json.gz").findings.at(0).cause, Cause::host_stall);
  EXPECT_EQ(claim_for(analysed_file(folder + "4/worker0.1623212756351.pt.trace.json.gz"), "host-stall"), 1);
}

std::string trace_beside(const std::filesystem::path& answers) {
  const std::string folder = answers.filename();
  const auto named = answers.parent_path() / (folder.substr(0, folder.find("_perf_report")) + ".json.gz");
  if (exists(named)) return named;
  for (const auto& entry : std::filesystem::directory_iterator{answers.parent_path()}) {
    if (entry.path().extension() == ".gz") return entry.path();
  }
  return "";
}

TEST(PublicTraces, TimeAccountsEqualTraceLens) {
  SKIP_WITHOUT_TEST_DATA();
  int checked = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator{data_path("public/traces/tracelens")}) {
    // For Qwen, TraceLens drops the work that has no launch.
    if (entry.path().filename() != "gpu_timeline.csv" || contains(entry.path().string(), "Qwen1.5")) continue;
    const TimeAccount time = analysed_file(trace_beside(entry.path().parent_path())).totals.devices.at(0).time;
    const std::map<std::string_view, Duration> ours{{"computation_time", time.compute},
                                                    {"exposed_comm_time", time.exposed_communication},
                                                    {"exposed_memcpy_time", time.exposed_copy},
                                                    {"idle_time", time.idle},
                                                    {"total_time", time.span()}};
    const std::string table = contents_of(entry.path());
    for (const std::string_view line : split(table, '\n')) {
      const auto cells = split(line, ',');
      if (cells.size() < 2 || !ours.contains(cells[0])) continue;
      EXPECT_NEAR(seconds(ours.at(cells[0])) * 1e3, parse_double(cells[1]).value_or(-1), 1e-4) << entry << line;
      ++checked;
    }
  }
  EXPECT_GE(checked, 35);
}

TEST(PublicTraces, NeitherRanksNorStepsNorAGpuAreNeeded) {
  SKIP_WITHOUT_TEST_DATA();
  const auto devices_of = [](const char* name) {
    return analysed_file(data_path("public/traces/hta/") + name).totals.devices;
  };
  EXPECT_THAT(devices_of("rank_unavailable/rank_not_found.json.gz"), testing::IsEmpty());
  EXPECT_GT(devices_of("triton_example/triton_example.json.gz").at(0).kernels, 0);
  EXPECT_THAT(devices_of("cpu_only/rank-34.Jul_15_10_52_41.1074.pt.trace.json.gz"), testing::IsEmpty());
}

}  // namespace
}  // namespace warpglass::test
