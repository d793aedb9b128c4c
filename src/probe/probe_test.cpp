#include "probe/probe.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/value.hpp>
#include <fmt/core.h>
#include <sys/wait.h>

#include <cstdlib>

#ifdef WARPGLASS_PTXAS
#include <cuda.h>
#endif

#include "base/files.hpp"
#include "engine/inputs.hpp"
#include "gpu/driver_api.hpp"
#include "probe/ptx.hpp"
#include "probe/saved_ceilings.hpp"
#include "support/environment.hpp"

namespace warpglass::probe {
namespace {

using namespace std::chrono_literals;
using test::must;
using testing::ElementsAre;
using testing::HasSubstr;

class Probe : public testing::Test {
 protected:
  struct Outcome {
    int status = 0;
    std::string out;
    std::string err;
  };

  Outcome shell(const std::string& command) const {
    const int status = std::system(fmt::format("cd {} && {} >out 2>err", shell_quoted(folder.path()), command).c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, test::contents_of(folder.path("out")),
            test::contents_of(folder.path("err"))};
  }
  static std::string warpglass() { return shell_quoted(test::build_path("bin/warpglass")); }
  // On the stand-in for CUDA, with no OpenCL driver.
  Outcome probe_card(const std::string& settings, const std::string& options = "--json --device cuda") const {
    return shell(fmt::format("OCL_ICD_VENDORS=. LD_LIBRARY_PATH={} {} {} probe {}",
                             shell_quoted(test::build_path("testing/stand_ins/probe")), settings, warpglass(),
                             options));
  }
  static boost::json::value first_device(const Outcome& outcome) {
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return boost::json::parse(outcome.out).at("devices").at(0);
  }
  static double number(const boost::json::value& device, std::string_view key) {
    return device.at(key).to_number<double>();
  }
  static std::string absence(const boost::json::value& device, std::string_view key) {
    EXPECT_TRUE(device.at(key).is_null());
    return device.at("details").at(key).at("absent").as_string().c_str();
  }
  static Ceilings applied_to(Device device) {
    Catalog catalog;
    const DeviceId id = catalog.devices.add(std::move(device));
    apply_saved_ceilings(catalog);
    return catalog.devices[id].measured;
  }

  test::TemporaryDirectory folder;
  test::ScopedVariable cache{"XDG_CACHE_HOME", folder.path("cache")};
};

TEST_F(Probe, FindsTheRatesOfACardAndSavesThem) {
  const auto card = first_device(probe_card(""));
  EXPECT_EQ(card.at("uuid"), "GPU-00000000-0000-0000-0000-000000000000");
  const std::array rates{3.1e12, 66e12, 950e12, 55e9, 54e9, 2000.0};
  const Ceilings saved = applied_to({.uuid = "GPU-00000000-0000-0000-0000-000000000000"});
  for (const CeilingInfo& info : kCeilings) {
    EXPECT_NEAR(number(card, info.key) / rates[index_of(info.ceiling)], 1, 0.005) << info.key;
    EXPECT_EQ(card.at(info.key), saved.*info.field);
  }
  EXPECT_THAT(probe_card("", "--device cuda:0").out, testing::ContainsRegex("Tensor +950 TFLOP/s .* wgmma"));
}

TEST_F(Probe, UsesTheTensorInstructionsOfEachGeneration) {
  for (const int capability : {70, 75, 80, 86, 89, 120}) {
    const auto card = first_device(probe_card(fmt::format("STAND_IN_CAPABILITY={}", capability)));
    EXPECT_NEAR(number(card, "tensor_flops"), 600e12, 3e12) << capability;
  }
  const auto why = [&](const std::string& settings) {
    return absence(first_device(probe_card(settings)), "tensor_flops");
  };
  EXPECT_EQ(why("STAND_IN_CAPABILITY=61"), "it has no tensor cores");
  EXPECT_THAT(why("STAND_IN_CAPABILITY=75 STAND_IN_NO_TENSOR_CORES=1"), HasSubstr("no faster than FP32"));
  EXPECT_THAT(why("STAND_IN_CAPABILITY=100"), HasSubstr("not measured on compute capability 10.0"));
}

TEST_F(Probe, SaysWhyACeilingIsAbsentAndMeasuresTheRest) {
  const auto full = first_device(probe_card("STAND_IN_FREE_MIB=30"));
  EXPECT_THAT(absence(full, "memory_bytes_per_second"), HasSubstr("needs 400 MiB of free memory"));
  EXPECT_EQ(absence(full, "upload_bytes_per_second"), "cuMemAlloc_v2 failed: out of memory (CUDA error 2)");
  EXPECT_NEAR(number(full, "fp32_flops"), 66e12, 1e12);
  EXPECT_THAT(absence(first_device(probe_card("STAND_IN_MISCOUNT=1")), "fp32_flops"), HasSubstr("gave 256 where 512"));
  EXPECT_THAT(absence(first_device(probe_card("STAND_IN_FAIL=cuModuleLoadDataEx:222")), "launch_ns"),
              testing::EndsWith("(CUDA error 222): first line"));
}

TEST_F(Probe, SurvivesAFaultAtAnyCall) {
  for (const int after : {0, 1, 2, 3, 4, 5, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 500, 100'000}) {
    const Outcome outcome = probe_card(fmt::format("STAND_IN_FAIL='cu*:999:after={}'", after));
    EXPECT_THAT(outcome.status, testing::AnyOf(0, 2)) << after;
    EXPECT_THAT(outcome.status == 0 ? outcome.out : outcome.err, HasSubstr("CUDA error 999")) << after;
  }
  const Outcome one_lost = probe_card("STAND_IN_GPUS=2 STAND_IN_FAIL=cuDevicePrimaryCtxRetain:46:gpu=0");
  EXPECT_THAT(absence(first_device(one_lost), "fp32_flops"), HasSubstr("CUDA error 46"));
  EXPECT_EQ(list_directory(must(ceilings_folder())).back(), "GPU-00000000-0000-0000-0000-000000000001.txt");
}

TEST_F(Probe, NamesTheDevicesThatThereAreWhenTheChoiceIsNotOne) {
  const Outcome unknown = probe_card("", "--device cuda:1");
  EXPECT_EQ(unknown.status, 2);
  EXPECT_THAT(unknown.err, testing::AllOf(HasSubstr("no device cuda:1"), HasSubstr("cuda:0 (NVIDIA H100")));
  EXPECT_THAT(probe_card("STAND_IN_GPUS=0").err, HasSubstr("no CUDA devices: cuInit failed"));
  EXPECT_EQ(probe_card("", "--device cuda,").status, 2);
}

TEST_F(Probe, StillReportsWhenItCannotSave) {
  folder.write("cache", "a file");
  const Outcome outcome = probe_card("");
  EXPECT_GT(number(first_device(outcome), "fp32_flops"), 0);
  EXPECT_TRUE(boost::json::parse(outcome.out).at("saved_in").is_null());
  EXPECT_THAT(outcome.err, HasSubstr("not saved"));
}

TEST_F(Probe, MeasuresTheCpu) {
  const DeviceResult result = probe_device(find_cpu());
  EXPECT_GT(must(result[Ceiling::memory]).per_second, 0);
  EXPECT_GT(must(result[Ceiling::fp32]).per_second, 0);
  EXPECT_EQ(result.ceilings().launch_ns, 0);
}

TEST_F(Probe, GivesAnOpenClDeviceItsCeilingsInTheNextRecording) {
  if (!find_opencl_devices() || shell("command -v clpeak").status != 0) GTEST_SKIP() << "needs OpenCL and clpeak";
  const auto device = first_device(shell(warpglass() + " probe --json --device opencl"));
  EXPECT_THAT(absence(device, "tensor_flops"), HasSubstr("OpenCL has no tensor"));
  ASSERT_EQ(shell(warpglass() + " run -o run.warp -- clpeak -p 0 -d 0 --kernel-latency").status, 0);

  const Recording recording = must(open_inputs({folder.path("run.warp")}));
  const Device& recorded = recording.catalog().devices[recording.catalog().devices.find(
      [&](const Device& each) { return each.uuid == device.at("uuid").as_string().c_str(); })];
  for (const CeilingInfo& info : kCeilings) {
    if (info.ceiling != Ceiling::tensor) {
      EXPECT_EQ(device.at(info.key), recorded.measured.*info.field) << info.key;
    }
  }
}

TEST_F(Probe, MatchesSavedCeilingsByUuidAndThenByName) {
  EXPECT_EQ(applied_to({.uuid = "GPU-a"}).fp32_flops, 0);
  must(save_ceilings({.uuid = "GPU-a", .name = "H100", .limits = {.sm_count = 132}, .measured = {.fp32_flops = 1}}));
  must(save_ceilings({.uuid = "GPU-../b", .name = "H100", .limits = {.sm_count = 132}, .measured = {5, 2}}));
  EXPECT_EQ(applied_to({.uuid = "GPU-a", .name = "H100"}).fp32_flops, 1);
  EXPECT_EQ(applied_to({.uuid = "MIG-../b"}).fp32_flops, 2);
  EXPECT_NE(applied_to({.uuid = "GPU-c", .name = "H100"}).fp32_flops, 0);
  EXPECT_EQ(applied_to({.uuid = "GPU-c", .name = "A100"}).fp32_flops, 0);
  EXPECT_EQ(applied_to({.uuid = "MIG-c", .name = "H100", .limits = {.sm_count = 16}}).fp32_flops, 0);
  const Ceilings kept = applied_to({.uuid = "GPU-../b", .measured = {.fp32_flops = 9}});
  EXPECT_EQ(std::pair(kept.memory_bytes_per_second, kept.fp32_flops), std::pair(5L, 9L));
}

TEST_F(Probe, PassesOverASavedFileThatIsCutAnywhere) {
  must(save_ceilings({.uuid = "GPU-a", .measured = {.fp32_flops = 123, .launch_ns = 456}}));
  const std::string whole = test::contents_of(folder.path("cache/warpglass/ceilings/GPU-a.txt"));
  for (std::size_t size = 0; size <= whole.size(); ++size) {
    folder.write("cache/warpglass/ceilings/GPU-a.txt", whole.substr(0, size));
    ASSERT_EQ(applied_to({.uuid = "GPU-a"}).fp32_flops, size == whole.size() ? 123 : 0) << size;
  }
}

#ifdef WARPGLASS_PTXAS
static_assert(static_cast<int>(gpu::CudaAttribute::sm_count) == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
static_assert(static_cast<int>(gpu::CudaAttribute::l2_bytes) == CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
static_assert(static_cast<int>(gpu::CudaAttribute::major) == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
static_assert(static_cast<int>(gpu::CudaAttribute::minor) == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
static_assert(static_cast<int>(gpu::CudaJitOption::error_log) == CU_JIT_ERROR_LOG_BUFFER);
static_assert(static_cast<int>(gpu::CudaJitOption::error_log_bytes) == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
constexpr std::string_view kPtxas = WARPGLASS_PTXAS;
#else
constexpr std::string_view kPtxas;
#endif

TEST_F(Probe, KernelsAssembleForEveryGenerationWithoutSpillsOrStalls) {
  if (kPtxas.empty()) GTEST_SKIP() << "needs the CUDA toolkit's ptxas";
  const std::string known = shell(shell_quoted(kPtxas) + " --help").out;
  for (const int capability : {75, 80, 86, 89, 90, 100, 120}) {
    const std::string chip = fmt::format("sm_{}{}", capability, capability == 90 ? "a" : "");
    if (!contains(known, "'" + chip + "'")) continue;
    std::vector kernels{empty_kernel(), read_kernel(), fp32_kernel()};
    if (const auto tensor = tensor_kernel(capability / 10, capability % 10)) kernels.push_back(*tensor);
    if (capability == 75) kernels.push_back(must(tensor_kernel(7, 0)));
    for (const PtxKernel& kernel : kernels) {
      folder.write("kernel.ptx", kernel.text);
      const Outcome outcome = shell(fmt::format("{} -v -arch {} kernel.ptx", shell_quoted(kPtxas), chip));
      EXPECT_EQ(outcome.status, 0) << chip << outcome.err;
      EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr(" 0 bytes spill stores"), Not(HasSubstr("Performance Loss"))));
    }
  }
}

TEST(Measure, GrowsTheWorkAndTakesTheBestRunAfterTheFirst) {
  std::int64_t runs = 0;
  std::int64_t last_rounds = 0;
  const auto run = [&](std::int64_t rounds) -> Result<Duration> {
    last_rounds = rounds;
    ++runs;
    return Duration{runs == 1 ? 1s : rounds * (runs == 8 ? 8us : 10us)};
  };
  const Measurement measured = must(measure({.units_per_round = 4, .run = run}));
  EXPECT_EQ(last_rounds, 2500);
  EXPECT_DOUBLE_EQ(measured.per_second, 500'000);
  EXPECT_NEAR(measured.spread, 0.2, 1e-9);

  must(measure({.units_per_round = 4, .most_rounds = 100, .run = run}));
  EXPECT_EQ(last_rounds, 100);
  EXPECT_FALSE(measure({.run = [](std::int64_t) { return Result<Duration>{Duration{}}; }}));
}

TEST(Survey, ListsACardOnceThoughOpenClShowsItToo) {
  std::vector<FoundDevice> devices{{"cuda:0", "H100", "GPU-a"}, {"cuda:1", "T4", "GPU-b"}};
  add_unseen(devices, {{"opencl:0", "H100", "GPU-a"},
                       {"opencl:1", "T4", "OpenCL-1-T4"},
                       {"opencl:2", "Arc", "OpenCL-0-Arc"},
                       {"opencl:3", "Arc", "OpenCL-1-Arc"}});
  std::vector<std::string> ids(devices.size());
  std::transform(devices.begin(), devices.end(), ids.begin(), [](const FoundDevice& device) { return device.id; });
  EXPECT_THAT(ids, ElementsAre("cuda:0", "cuda:1", "opencl:2", "opencl:3"));
}

}  // namespace
}  // namespace warpglass::probe
