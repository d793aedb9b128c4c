#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>

#include "base/files.hpp"
#include "sensors/cpu/process_tree.hpp"
#include "stand_ins/sampler_fixture.hpp"

namespace warpglass::test {
namespace {

class Tree : public testing::Test {
 protected:
  void put(int pid, int parent, int own_ticks, int reaped_ticks = 0, int started = 7) {
    proc.write(fmt::format("{}/stat", pid), fmt::format("{} (a) b) S {} 0 0 0 -1 0 0 0 0 0 {} 0 0 {} 20 0 1 0 {} 0\n",
                                                        pid, parent, own_ticks, reaped_ticks, started));
  }
  void remove(int pid) { std::filesystem::remove_all(proc.path(std::to_string(pid))); }

  TemporaryDirectory proc;
};

TEST_F(Tree, CountsDescendantsAndNoOthers) {
  put(100, 1, 50);
  ProcessTree tree{100, proc.path()};
  put(100, 1, 51);
  put(101, 100, 10);
  put(20, 101, 100);
  put(102, 1, 1000);
  EXPECT_EQ(tree.take_ticks(), 111);
  EXPECT_EQ(tree.take_ticks(), 0);
}

TEST_F(Tree, CountsAReapedChildOnce) {
  put(100, 1, 0);
  put(101, 100, 10);
  put(102, 100, 20);
  ProcessTree tree{100, proc.path()};
  remove(101);
  put(100, 1, 0, 13);
  EXPECT_EQ(tree.take_ticks(), 3);
  // This one goes between the reading of its parent and its own.
  remove(102);
  EXPECT_EQ(tree.take_ticks(), 0);
  put(100, 1, 0, 13 + 22);
  EXPECT_EQ(tree.take_ticks(), 2);
}

TEST_F(Tree, FollowsAnOrphanButNotTheNextOwnerOfItsPid) {
  put(100, 1, 0);
  put(101, 100, 10);
  ProcessTree tree{100, proc.path()};
  remove(100);
  put(101, 1, 15);
  EXPECT_EQ(tree.take_ticks(), 5);
  put(101, 1, 500, 0, 8);
  EXPECT_EQ(tree.take_ticks(), std::nullopt);
}

using CpuUse = SamplerFixture;

TEST_F(CpuUse, OfARealTreeAddsUpToWhatTheKernelCharged) {
  set("STAND_IN_GPUS", "0");
  // The shell waits for its input to close, then has a grandchild do the work.
  std::array<int, 2> gate{};
  ASSERT_EQ(pipe(gate.data()), 0);
  const pid_t pid = fork();
  if (pid == 0) {
    dup2(gate[0], STDIN_FILENO);
    close(gate[1]);
    execl("/bin/sh", "sh", "-c", "read _; ( (i=0; while [ $i -lt 300000 ]; do i=$((i+1)); done); : ); :", nullptr);
    _exit(127);
  }
  close(gate[0]);
  start();
  const ProcessId process = catalog.processes.add({.host = host, .pid = pid});
  sampler->watch_process(process);
  const SourceId cpu = source(SourceKind::process, {});
  {
    const FileDescriptor gate_held{gate[1]};
    drain_until([&] { return !samples(cpu).empty(); });
  }
  siginfo_t exited{};
  ASSERT_EQ(waitid(P_PID, pid, &exited, WEXITED | WNOWAIT), 0);
  sampler->finish();
  rusage usage{};
  ASSERT_EQ(wait4(pid, nullptr, 0, &usage), pid);

  double measured = 0;
  for (const Sample& sample : samples(cpu)) measured += sample.values.at(0).value / 100 * seconds(sample.duration);
  const auto in_seconds = [](timeval time) {
    return seconds(std::chrono::seconds{time.tv_sec} + std::chrono::microseconds{time.tv_usec});
  };
  EXPECT_EQ(catalog.sources[cpu].process, process);
  EXPECT_GT(measured, 0);
  EXPECT_NEAR(measured, in_seconds(usage.ru_utime) + in_seconds(usage.ru_stime), 0.08);
}

}  // namespace
}  // namespace warpglass::test
