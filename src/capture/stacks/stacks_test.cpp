#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <filesystem>
#include <set>

#include "capture/stacks/native/cpu_timer.hpp"
#include "capture/stacks/python/code_object.hpp"
#include "capture/stacks/test_program.hpp"

namespace warpglass::test {
namespace {

using namespace std::string_literals;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::string script() { return source_path("tests/programs/sampled.py"); }
std::string program(const std::string& build = "optimised") { return build_path("testing/sampled_" + build); }
std::string in_python(const std::string& function, const std::string& comment) {
  return place(function, "sampled.py", comment);
}
std::string in_cpp(const std::string& function, const std::string& comment) {
  return place(function, "sampled.cpp", comment);
}

#define SKIP_WITHOUT_CPU_TIMER() \
  if (const auto timer = stacks::CpuTimer::open(0); !timer) GTEST_SKIP() << timer.error().message

struct Interpreter {
  std::string path;
  std::string version;
  std::string library;
};

constexpr const char* kDescribeInterpreter = R"(
import sys
from sysconfig import get_config_var as setting
print(sys.executable)
print(setting("VERSION") + ("t" if setting("Py_GIL_DISABLED") else ""))
print(setting("LIBDIR") + "/" + setting("INSTSONAME"))
)";

// Those that start, each once: a name on the PATH may be a link, or a shim with nothing behind it.
std::vector<Interpreter> interpreters_of(const std::string& version) {
  std::vector<std::string> commands{"/usr/bin/python3", "python" + version};
  const std::string extra = environment_variable("WARPGLASS_TEST_PYTHONS").value_or("");
  for (const std::string_view path : split(extra, ':')) commands.emplace_back(path);
  std::vector<Interpreter> found;
  std::set<std::string> paths;
  for (const std::string& command : commands) {
    SampledProgram query{{"sh", "-c", R"(exec "$0" -c "$1" 2>/dev/null)", command, kDescribeInterpreter}};
    const Interpreter interpreter{query.line(), query.line(), query.line()};
    if (interpreter.version == version && paths.insert(real_path(interpreter.path)).second)
      found.push_back(interpreter);
  }
  return found;
}

void finds_a_sleep_through_generators_and_constructors(const Interpreter& python) {
  SampledProgram child{{python.path, script(), "sleep"}};
  child.watch();
  const std::vector stack{in_python("größe", "sleep"), in_python("__init__", "init"), in_python("加载", "yield"),
                          in_python("main", "main sleeps"), in_python("<module>", "module")};
  ASSERT_TRUE(child.is_seen("waiting in", stack));
  EXPECT_EQ(child.match.frames, stack);
  EXPECT_THAT(child.source().method, HasSubstr("CPython " + python.version.substr(0, 4)));
}

void gives_each_thread_its_own_frames(const Interpreter& python) {
  SampledProgram child{{python.path, script(), "threads"}};
  const std::int64_t worker = child.watch();
  ASSERT_TRUE(child.is_seen("running", {in_python("compute", "compute")}));
  EXPECT_EQ(child.match.tid, worker);
  ASSERT_TRUE(child.is_seen("waiting", {in_python("main", "main waits")}));
  EXPECT_EQ(child.match.tid, child.pid());
  EXPECT_EQ(child.catalog().tracks.id_limit() - 1, 2) << "idle threads were sampled";
}

void never_mixes_two_stacks(const Interpreter& python) {
  SampledProgram child{{python.path, script(), "churn"}};
  child.watch();
  ASSERT_TRUE(child.is_seen("running", {in_python("churn", "left")}));
  const std::map<std::string, std::string> caller_of{{"left", in_python("churn", "left")},
                                                     {"right", in_python("churn", "right")},
                                                     {"left_leaf", "left "},
                                                     {"right_leaf", "right "}};
  const std::size_t start = child.samples().size();
  const auto samples = child.at_least(start + 100);
  int mixed = 0;
  for (const SeenSample& sample : std::span{samples}.subspan(start)) {
    if (!contains(sample.frames[0], "sampled.py")) continue;  // Native samples of the start get their names late.
    ASSERT_EQ(sample.frames.back(), in_python("<module>", "module")) << testing::PrintToString(sample);
    for (std::size_t at = 0; at + 1 < sample.frames.size(); ++at) {
      const auto caller = caller_of.find(sample.frames[at].substr(0, sample.frames[at].find(' ')));
      mixed += caller != caller_of.end() && !sample.frames[at + 1].starts_with(caller->second) ? 1 : 0;
    }
  }
  // Two reads in a row can be torn in the same way, if seldom.
  EXPECT_LE(mixed, 4);
}

void notices_code_that_reuses_an_address(const Interpreter& python) {
  SampledProgram child{{python.path, script(), "generate"}};
  child.watch();
  std::set<std::string> seen;
  EXPECT_TRUE(child.drain_until([&] {
    for (const SeenSample& sample : child.samples()) {
      if (sample.frames[0].starts_with("f1")) seen.insert(sample.frames[0]);
    }
    return seen.size() >= 12;
  }));
  for (const std::string& frame : seen) {
    const int number = std::stoi(frame.substr(1));
    EXPECT_EQ(frame, fmt::format("f{0} g{0}:{1}", number, number % 10 + 1));
  }
}

void keeps_the_innermost_frames_of_a_deep_stack(const Interpreter& python) {
  SampledProgram child{{python.path, script(), "recurse"}};
  child.watch();
  ASSERT_TRUE(child.is_seen("waiting", {in_python("größe", "sleep")}));
  EXPECT_EQ(child.match.frames.size(), stacks::kMostFrames);
}

void finds_a_library_that_is_loaded_late(const Interpreter& python) {
  if (!contains(python.library, ".so") || !path_exists(python.library)) return;
  SampledProgram child{{program(), "embed", python.library, "import time\nprint(0, flush=True)\ntime.sleep(60)"}};
  child.watch();
  EXPECT_TRUE(child.is_seen("waiting", {"<module> <string>:3"}));
}

class Python : public testing::TestWithParam<const char*> {};

TEST_P(Python, IsReadFromOutside) {
  const auto interpreters = interpreters_of(GetParam());
  if (interpreters.empty()) GTEST_SKIP() << "no CPython " << GetParam() << "; name one in WARPGLASS_TEST_PYTHONS";
  for (const Interpreter& python : interpreters) {
    SCOPED_TRACE(python.path);
    finds_a_sleep_through_generators_and_constructors(python);
    gives_each_thread_its_own_frames(python);
    never_mixes_two_stacks(python);
    notices_code_that_reuses_an_address(python);
    keeps_the_innermost_frames_of_a_deep_stack(python);
    finds_a_library_that_is_loaded_late(python);
  }
}

INSTANTIATE_TEST_SUITE_P(Versions, Python, testing::Values("3.10", "3.11", "3.12", "3.13", "3.13t", "3.14", "3.14t"),
                         [](const auto& each) { return "3_"s + (each.param + 2); });

TEST(LineTable, FollowsLongJumpsBothWaysAndEndsWithTheCode) {
  // Two units on the first line, one 100 lines on, one with no line, and one 3 lines back.
  const stacks::CodeObject modern{.first_line = 7, .line_table = "\x81\x00\xe8\x48\x03\xf8\xf0\x07\x00\x01\x01"s};
  const stacks::CodeObject old{.first_line = 7, .line_table = "\x04\x00\x02\x64\x02\x80\x02\xfd"s};
  for (const auto& [code, minor] : {std::pair{modern, 12}, std::pair{old, 10}}) {
    std::vector<std::optional<std::int64_t>> lines;
    for (int instruction = -2; instruction <= 5; ++instruction) lines.push_back(line_of(code, minor, instruction));
    EXPECT_THAT(lines, ElementsAre(std::nullopt, 7, 7, 7, 107, 107, 104, std::nullopt));
  }
}

TEST(PythonLayout, RefusesWhatItDoesNotKnow) {
  const stacks::ProcessMemory memory{getpid()};
  const std::string wild = "xdebugpy" + std::string(2000, '\x7f');
  const auto address = reinterpret_cast<stacks::Address>(wild.data());
  EXPECT_THAT(error_of(python_layout(13, memory, address)), HasSubstr("does not describe its own layout"));
  EXPECT_THAT(error_of(python_layout(15, memory, address)), HasSubstr("3.15 is newer"));
  EXPECT_FALSE(read_code_object(memory, must(python_layout(12, memory, 0)), 0x7f7f7f7f7f7f7f7f, address + 8));
}

class Native : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    if (!stacks::kCanUnwind) GTEST_SKIP() << "native stacks are unwound on x86-64 only";
  }
};

TEST_P(Native, BusyFunctionHasItsLineEvenWhenInlined) {
  SKIP_WITHOUT_CPU_TIMER();
  SampledProgram child{{program(GetParam()), "compute"}};
  child.watch();
  EXPECT_TRUE(child.is_seen("running", {in_cpp("loader::mix()", "mix"), in_cpp("loader::compute(int)", "compute"),
                                        in_cpp("main", "main computes")}));
}

TEST(CpuTimer, FiresOnceEachTimeThatItIsAsked) {
  SKIP_WITHOUT_CPU_TIMER();
  auto timer = must(stacks::CpuTimer::open(0));
  const auto fires_within = [&](Duration cpu_time) {
    for (const Duration end = stacks::thread_cpu_time() + cpu_time; stacks::thread_cpu_time() < end;) {
      if (timer.take()) return true;
    }
    return false;
  };
  for (int round = 0; round < 10; ++round) {
    EXPECT_FALSE(fires_within(std::chrono::milliseconds{3}));
    timer.ask();
    if (round % 2 == 1) timer.ask();
    EXPECT_TRUE(fires_within(std::chrono::seconds{5}));
  }
}

TEST_P(Native, SleepingFunctionHasItsLineAndItsRealCaller) {
  SampledProgram child{{program(GetParam()), "nap"}};
  child.watch();
  ASSERT_TRUE(
      child.is_seen("waiting in clock_nanosleep", {in_cpp("loader::nap()", "nap"), in_cpp("main", "main naps")}));
  EXPECT_EQ(child.match.frames.front(), "clock_nanosleep libc.so.6:0");
}

TEST_P(Native, UnwindsThroughAllocaSignalHandlersAndTheKernelsLibrary) {
  SampledProgram paused{{program(GetParam()), "alloca"}};
  paused.watch();
  EXPECT_TRUE(paused.is_seen("waiting in pause", {in_cpp("loader::pause_with_alloca(unsigned long)", "alloca"),
                                                  in_cpp("main", "main pauses")}));

  SampledProgram signalled{{program(GetParam()), "signal"}};
  signalled.watch();
  ASSERT_TRUE(signalled.is_seen("waiting", {in_cpp("loader::handle(int)", "handle")}));
  EXPECT_THAT(signalled.match.frames, Contains(in_cpp("main", "main raises")));

  SKIP_WITHOUT_CPU_TIMER();
  SampledProgram timing{{program(GetParam()), "clock"}};
  timing.watch();
  EXPECT_TRUE(timing.drain_until([&] {
    const auto samples = timing.samples();
    return std::any_of(samples.begin(), samples.end(), [](const SeenSample& sample) {
      return contains(sample.frames[0], "[vdso]") && sample.holds({in_cpp("loader::read_clock()", "clock")});
    });
  }));
}

TEST_P(Native, SamplesAPreferredThreadBesideTheMainOne) {
  SKIP_WITHOUT_CPU_TIMER();
  SampledProgram child{{program(GetParam()), "thread"}};
  const std::int64_t worker = child.watch();
  ASSERT_TRUE(child.is_seen("running", {in_cpp("loader::work()", "work")}));
  EXPECT_EQ(child.match.tid, worker);
  ASSERT_TRUE(child.is_seen("waiting in futex", {in_cpp("main", "join")}));
  EXPECT_EQ(child.match.tid, child.pid());
}

INSTANTIATE_TEST_SUITE_P(Builds, Native, testing::Values("unoptimised", "optimised"),
                         [](const auto& each) { return each.param; });

TEST(StackSampler, NamesTheLibraryOfCodeWithoutLinesEvenOnceItIsDeleted) {
  if (!stacks::kCanUnwind) GTEST_SKIP();
  const TemporaryDirectory folder;
  std::filesystem::copy_file(program("without_lines"), folder.path("a b"));
  SampledProgram child{{folder.path("a b"), "nap"}};
  child.line();
  std::filesystem::remove(folder.path("a b"));
  child.watch_main_thread();
  EXPECT_TRUE(child.is_seen("waiting", {"loader::nap() a b (deleted):0", "main a b (deleted):0"}));
}

TEST(StackSampler, FollowsAnExecWithoutBeingTold) {
  if (!stacks::kCanUnwind || !path_exists("/usr/bin/python3")) GTEST_SKIP() << "needs x86-64 and /usr/bin/python3";
  SampledProgram child{{"/usr/bin/python3", script(), "exec", program(), "nap"}};
  child.watch();
  EXPECT_TRUE(child.is_seen("waiting", {in_cpp("main", "main naps")}));
  EXPECT_EQ(child.source().method, "native frames at 500 Hz");
  EXPECT_EQ(child.catalog().sources.last_id(), SourceId{1});
}

TEST(StackSampler, NeverInterruptsACallAndCoversItsSamples) {
  SampledProgram child{{program(), "poll"}};
  const Time start = now();
  child.watch();
  child.at_least(100);
  child.finish();
  EXPECT_TRUE(child.is_running());
  EXPECT_EQ(child.source().kind, SourceKind::stacks);
  EXPECT_TRUE(child.catalog().problems.empty());
  ASSERT_FALSE(child.catalog().coverage.empty());
  const TimeRange covered{child.catalog().coverage.begin()->range.start, child.catalog().coverage.end()[-1].range.end};
  EXPECT_GT(covered.start, start);
  EXPECT_GT(covered.end, covered.start);
  EXPECT_LT(covered.end, now());
}

TEST(StackSampler, LeavesTheStatusOfAProgramThatEndedToItsParent) {
  SampledProgram child{{program(), "end at once"}};
  child.watch();
  siginfo_t status{};
  ASSERT_EQ(waitid(P_PID, child.pid(), &status, WEXITED | WNOWAIT), 0);
  std::this_thread::sleep_for(std::chrono::milliseconds{20});
  child.forget();
  child.finish();
  EXPECT_EQ(status.si_status, 1);
  EXPECT_TRUE(child.catalog().problems.empty());
}

// Restrictions bind only the thread that takes them on, and those that it starts.
template <class Body>
void on_own_thread(const Body& body) {
  std::thread{body}.join();
}

bool forbid(std::uint32_t system_call) {
  std::array<sock_filter, 4> filter{{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                     BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, system_call, 0, 1),
                                     BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                                     BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
  const sock_fprog rules{filter.size(), filter.data()};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &rules) == 0;
}

Problem first_problem(SampledProgram& child) {
  child.watch_main_thread();
  EXPECT_TRUE(child.drain_until([&] { return !child.catalog().problems.empty(); }));
  return child.catalog().problems[child.catalog().problems.last_id()];
}

TEST(Refusal, OfReadingNamesTheFilterAndTheFix) {
  SampledProgram child{{program(), "nap"}};
  on_own_thread([&] {
    ASSERT_TRUE(forbid(SYS_process_vm_readv));
    const Problem problem = first_problem(child);
    EXPECT_EQ(problem.kind, ProblemKind::notice);
    EXPECT_THAT(problem.fix, HasSubstr("--cap-add SYS_PTRACE"));
    EXPECT_THAT(child.source().why, StartsWith("no stacks: a seccomp filter"));
    EXPECT_TRUE(child.catalog().coverage.empty());
  });
}

TEST(Refusal, OfTheTimerLeavesRunningSamplesWithoutAPlace) {
  SampledProgram child{{program(), "compute"}};
  on_own_thread([&] {
    ASSERT_TRUE(forbid(SYS_perf_event_open));
    EXPECT_THAT(first_problem(child).detail, StartsWith("no native frames of running threads"));
    EXPECT_THAT(child.source().why, StartsWith("no native frames of running threads"));
    EXPECT_TRUE(child.is_seen("running", {"(unknown) :0"}));
  });
}

std::string refusal_without_privilege(const std::string& mode) {
  SampledProgram child{{program(), mode}};
  child.line();
  std::string detail;
  on_own_thread([&] {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, 2> none{};
    ASSERT_EQ(syscall(SYS_capset, &header, none.data()), 0);
    detail = first_problem(child).detail;
  });
  return detail;
}

TEST(Refusal, ByTheProgramItselfIsExplained) {
  EXPECT_THAT(refusal_without_privilege("shielded"),
              testing::ContainsRegex("^no stacks: .*(not dumpable|ptrace_scope)"));
}

TEST(Refusal, OfAnotherUsersProcessNamesTheUser) {
  if (getuid() != 0) GTEST_SKIP() << "only root can start a process as another user";
  EXPECT_EQ(refusal_without_privilege("nobody"), "no stacks: the process belongs to user 65534");
}

}  // namespace
}  // namespace warpglass::test
