#include "base/parallel.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <latch>

#include "base/simd.hpp"

namespace warpglass {
namespace {

TEST(Parallel, RunsEachTaskOnceAndEachWorkerAlone) {
  std::vector<int> runs(10'000);
  std::array<std::atomic<int>, 4> inside{};
  parallel_for(runs.size(), inside.size(), [&](std::size_t task, std::size_t worker) {
    EXPECT_EQ(++inside.at(worker), 1);
    ++runs[task];
    --inside.at(worker);
  });
  EXPECT_THAT(runs, testing::Each(1));
}

TEST(Parallel, TasksMayStartTasks) {
  std::atomic<int> runs = 0;
  parallel_for(8, 3, [&](std::size_t, std::size_t) { parallel_for(8, 3, [&](std::size_t, std::size_t) { ++runs; }); });
  EXPECT_EQ(runs, 64);
}

TEST(Parallel, PassesOnAnException) {
  const auto fail = [](std::size_t task, std::size_t) {
    if (task == 7) throw std::bad_alloc{};
  };
  EXPECT_THROW(parallel_for(100, 3, fail), std::bad_alloc);
}

TEST(Parallel, AForkedChildHasThreadsToo) {
  const auto meet = [] {
    std::latch both{2};
    parallel_for(2, 2, [&](std::size_t, std::size_t) { both.arrive_and_wait(); });
  };
  meet();
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    meet();
    _exit(0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(Parallel, CountsWorkers) {
  EXPECT_EQ(worker_count(0), 1);
  EXPECT_EQ(worker_count(3, 8), 3);
  EXPECT_EQ(worker_count(1 << 20), allowed_cores().size());
}

TEST(Simd, AChoiceLastsAsLongAsItLives) {
  {
    const SimdChoice choice{Simd::baseline};
    EXPECT_EQ(chosen_simd(), Simd::baseline);
  }
  EXPECT_EQ(chosen_simd(), supported_simd().back());
}

}  // namespace
}  // namespace warpglass
