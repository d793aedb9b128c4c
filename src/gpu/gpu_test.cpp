#include "support/gpu.hpp"

#include <numeric>

#include "base/numbers.hpp"
#include "gpu/placement.hpp"
#include "gpu/test_kernels.hpp"

namespace warpglass::embedded {
std::string_view test_kernels_ptx();
}

namespace warpglass::gpu {
namespace {

using test::error_of;
using test::must;
using testing::HasSubstr;

constexpr Kernel<SumJob> kSum{embedded::test_kernels_ptx, "test_sum"};

Result<int> sum_on(const Device& device, const std::vector<int>& values, std::size_t threads = 128) {
  Stream stream = must(device.stream());
  int* input = must(stream.scratch<int>(values.size()));
  int* total = must(stream.scratch<int>(1));
  const std::span<int> answer = must(stream.pinned<int>(1));
  stream.upload(input, values.data(), values.size() * sizeof(int));
  stream.fill(total, 0, sizeof(int));
  stream.launch(kSum, {{divided_up(values.size(), threads)}, {threads}, threads / 32 * sizeof(int)},
                {input, values.size(), total});
  stream.download(answer.data(), total, sizeof(int));
  if (const Status done = stream.wait(); !done) return done.error();
  return answer[0];
}

TEST(Gpu, RunsAKernelOnEachDevice) {
  SKIP_WITHOUT_KERNELS();
  std::vector<int> values(1000);
  std::iota(values.begin(), values.end(), 1);
  for (const Device& device : must(devices())) {
    EXPECT_EQ(must(sum_on(device, values)), 500'500);
    EXPECT_EQ(must(sum_on(device, {})), 0);
    EXPECT_EQ(device.memory().use().lent_bytes, 0);
  }
  EXPECT_TRUE(is_warm());
}

TEST(Gpu, AFailedLaunchIsNamedAndSpoilsNoLaterWork) {
  SKIP_WITHOUT_KERNELS();
  const Device& device = must(devices()).front();
  EXPECT_THAT(error_of(sum_on(device, {1, 2}, 512)), HasSubstr("launching test_sum"));
  EXPECT_EQ(must(sum_on(device, {1, 2})), 3);
}

TEST(Gpu, TellsPinnedMemoryFromOther) {
  SKIP_WITHOUT_KERNELS();
  const Device& device = must(devices()).front();
  const Buffer pinned = must(device.pinned_memory().take(100));
  EXPECT_TRUE(device.is_pinned(pinned.as<char>() + 50));
  EXPECT_FALSE(device.is_pinned(&device));
}

TEST(MemoryPool, ReusesBlocksAndFreesThemWhenMemoryRunsOut) {
  std::map<void*, std::size_t> live;
  std::uintptr_t allocations = 0;
  const auto allocate = [&](std::size_t bytes) -> Result<void*> {
    std::size_t used = bytes;
    for (const auto& block : live) used += block.second;
    if (used > 10'000) return Error{"out of memory"};
    return live.emplace(reinterpret_cast<void*>(++allocations), bytes).first->first;
  };
  MemoryPool pool{{allocate, [&](void* address) { live.erase(address); }}, 6000};
  EXPECT_EQ(must(pool.take(5000)).bytes(), 5120);
  EXPECT_EQ(must(pool.take(4200)).bytes(), 5120);
  EXPECT_EQ(allocations, 1);
  EXPECT_EQ(pool.use().spare_bytes, 5120);
  EXPECT_EQ(must(pool.take(8000)).bytes(), 8192);
  EXPECT_TRUE(live.empty()) << "the spare made room, and the new block is too large to keep";
  EXPECT_EQ(error_of(pool.take(20'000)), "out of memory");
  EXPECT_THAT(error_of(pool.take(SIZE_MAX)), HasSubstr("no GPU has"));
}

TEST(Placement, ChoosesTheFasterAndFallsBack) {
  SKIP_WITHOUT_KERNELS();
  std::string places;
  Status gpu_status;
  const auto on_gpu = [&](std::span<const Device>) {
    places += 'g';
    return gpu_status;
  };
  const auto on_cpu = [&] {
    places += 'c';
    return Status{};
  };
  EXPECT_FALSE(must(run_placed(Choice::automatic, {0.001, 0.002}, on_gpu, on_cpu)).is_gpu);
  EXPECT_TRUE(must(run_placed(Choice::automatic, {10, 0.1}, on_gpu, on_cpu)).is_gpu);
  EXPECT_FALSE(must(run_placed(Choice::cpu, {10, 0.1}, on_gpu, on_cpu)).is_gpu);
  gpu_status = Error{"out of memory"};
  const Placement fallen = must(run_placed(Choice::automatic, {10, 0.1}, on_gpu, on_cpu));
  EXPECT_TRUE(fallen.fell_back);
  EXPECT_THAT(fallen.why, HasSubstr("out of memory"));
  EXPECT_THAT(error_of(run_placed(Choice::cuda, {}, on_gpu, on_cpu)), HasSubstr("out of memory"));
  EXPECT_EQ(places, "cgcgcg");
}

}  // namespace
}  // namespace warpglass::gpu
