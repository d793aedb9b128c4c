// Holds, saves and launches are tested in real processes, in tests/e2e.

#include "engine/debug/debugger.hpp"
#include "model/training.hpp"
#include "probe/sized_run.hpp"
#include "support/memory_recording.hpp"

namespace warpglass::debug {
namespace {

using namespace std::chrono_literals;
using test::all_of;
using test::must;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Rows : public testing::Test {
 protected:
  Rows() {
    desk->show_to([this](const State& shown) { state = shown; });
  }

  Status ask(Request request) {
    Status answer = Error{"no answer"};
    desk->ask(std::move(request), [&](const Status& status) { answer = status; });
    step();
    return answer;
  }
  void step() { debugger.step(clock += 100ms); }
  void break_at(const std::string& rule) { ASSERT_TRUE(ask({.type = RequestType::add_breakpoint, .rule = rule})); }

  // Oldest first.
  std::vector<std::string> hits() {
    step();
    std::vector<std::string> summaries;
    for (const Hit& hit : state.hits) summaries.insert(summaries.begin(), hit.summary);
    return summaries;
  }

  void kernel(std::string_view name, Duration start, Duration length, std::int64_t link = 0) {
    tap.add(Span{.start = origin + start,
                 .duration = length,
                 .link = Link{link},
                 .track = stream,
                 .name = catalog.intern(name),
                 .kind = SpanKind::kernel});
  }
  void launch(Duration start, std::int64_t link) {
    tap.add(Span{.start = origin + start,
                 .link = Link{link},
                 .track = thread,
                 .name = catalog.intern("cudaLaunchKernel"),
                 .kind = SpanKind::call});
  }
  void read(SourceId source, std::string_view name, double value, Time time) {
    tap.add(Sample{.start = time, .source = source, .values = {{catalog.series_named(source, name), value}}});
  }
  void log(std::string_view name, double value) { read(training, name, value, origin); }
  void sample_at(std::int64_t line) {
    const StackId caller = catalog.intern(Stack{{}, catalog.intern("main"), catalog.intern("/src/train.py"), line});
    const StackId inner = catalog.intern(Stack{caller, catalog.intern("sleep"), catalog.intern("libc.so.6")});
    tap.add(Event{origin, thread, catalog.intern(kRunningSample), inner});
  }

  Time origin = now();
  Time clock = origin;
  State state;
  test::MemoryRecording memory;
  Catalog& catalog = memory.catalog();
  ProcessId process = catalog.processes.add({.pid = getpid()});
  DeviceId device = catalog.devices.add({.index = 3, .uuid = "GPU-a"});
  TrackId stream = catalog.tracks.add({process, device, 7});
  TrackId thread = catalog.tracks.add({process, {}, 11});
  SourceId training = catalog.sources.add({.name = std::string(kTrainingSource), .process = process});
  SourceId sensors = catalog.sources.add({.kind = SourceKind::sensors, .device = device});
  std::shared_ptr<Desk> desk = std::make_shared<Desk>();
  Debugger debugger{{.desk = desk}, StackPolicy::always, {"", {}}};
  Tap tap{debugger, memory.sink()};
};

TEST_F(Rows, EachKernelThatMatchesIsAHitAndAMark) {
  break_at(R"(kernel ~ "gemm" and duration > 5ms)");
  kernel("sgemm", 0ms, 5ms);
  kernel("conv", 10ms, 9ms);
  kernel("sgemm", 20ms, 6ms);
  kernel("hgemm", 30ms, 7ms);
  EXPECT_THAT(hits(), ElementsAre("kernel sgemm, duration 6.00 ms", "kernel hgemm, duration 7.00 ms"));
  const Recording recording = memory.read();
  const auto marks = all_of(recording.events({}));
  ASSERT_EQ(marks.size(), 2);
  EXPECT_EQ(marks[0].start, origin + 26ms);
  EXPECT_THAT(std::string(recording.catalog().text(marks[0].name)), HasSubstr("breakpoint 1: kernel ~"));
}

TEST_F(Rows, AGapIsNotIdleWhileEarlierWorkIsStillToCome) {
  break_at("idle > 50ms");
  launch(0ms, 1);
  kernel("short", 1ms, 1ms);
  kernel("short", 100ms, 1ms);
  EXPECT_THAT(hits(), IsEmpty());
  kernel("long", 1ms, 120ms, 1);
  kernel("short", 171ms, 1ms);
  kernel("short", 232ms, 1ms);
  EXPECT_THAT(hits(), ElementsAre("idle 60.0 ms"));
}

TEST_F(Rows, UntracedTimeIsNotIdle) {
  break_at("idle > 50ms");
  const SourceId trace = catalog.sources.add({.kind = SourceKind::trace, .process = process});
  catalog.coverage.add({trace, CoverageState::off, {origin + 2ms, origin + 100ms}});
  kernel("k", 0ms, 1ms);
  kernel("k", 100ms, 1ms);
  kernel("k", 171ms, 1ms);
  EXPECT_THAT(hits(), ElementsAre("idle 70.0 ms"));
}

TEST_F(Rows, ALoggedValueIsAHitOnlyWhenTheRuleBecomesTrue) {
  break_at("loss > 10 or logged.validation/loss > 3");
  step();
  EXPECT_EQ(state.breakpoints.at(0).waiting_for.size(), 2);
  log("validation/loss", 1);
  for (const double loss : {2.0, 11.0, 12.0, 3.0, 10.5}) log("loss", loss);
  EXPECT_THAT(hits(), ElementsAre("loss 11, logged.validation/loss 1", "loss 10.5, logged.validation/loss 1"));
  EXPECT_THAT(state.breakpoints.at(0).waiting_for, IsEmpty());
}

TEST_F(Rows, ALineIsThatOfAnyFrameUnderAnyEndOfItsPath) {
  for (const char* rule :
       {R"(line == "train.py:41" and step > 100)", R"(line == "/src/train.py:4")", R"(line == "rain.py:41")"})
    break_at(rule);
  log("step", 100);
  sample_at(41);
  log("step", 101);
  for (const int line : {41, 41, 4, 41}) sample_at(line);
  EXPECT_THAT(hits(), ElementsAre("line train.py:41, step 101", "line /src/train.py:4", "line train.py:41, step 101"));
}

TEST_F(Rows, AProgramThatLogsNoStepHasItEstimated) {
  break_at("step > 20");
  for (int count = 0; count < 4; ++count) kernel("initialise", 0ms, 1ms);
  for (int taken = 1; taken <= 30; ++taken) {
    for (const char* name : {"layer", "layer", "layer", "loss", "update", "update"}) kernel(name, 0ms, 1ms);
    step();
  }
  EXPECT_THAT(hits(), ElementsAre("step about 21"));
}

TEST_F(Rows, ASensorMustStayTrueForItsTimeAndCanQualifyAKernel) {
  break_at("temperature_celsius > 85 for 2s");
  break_at("duration > 1ms and temperature_celsius > 85");
  kernel("cool", 0ms, 2ms);
  for (const auto second : {0s, 1s, 2s, 3s}) read(sensors, "temperature_celsius", 90, origin + second);
  kernel("hot", 3s, 2ms);
  EXPECT_THAT(hits(),
              ElementsAre("temperature_celsius 90 C, on device 3", "hot, duration 2.00 ms, temperature_celsius 90 C"));
}

TEST_F(Rows, MemoryCountsOnlyWhatWasSeenAllocated) {
  break_at("allocated_bytes > 1KiB");
  for (const auto& [address, bytes] : {std::pair{1U, 1000}, {9U, -4000}, {1U, -1000}, {2U, 1000}, {3U, 1048}})
    tap.add(Allocation{.start = origin, .address = address, .bytes = bytes, .process = process, .device = device});
  EXPECT_THAT(hits(), ElementsAre("allocated_bytes 2.00 KiB"));
}

TEST_F(Rows, ASourceThatIsOffLeavesNoSamplesAndSaysWhen) {
  read(sensors, "power_watts", 1, now());
  ASSERT_TRUE(ask({.type = RequestType::set_source, .source = Switch::sensors, .on = false}));
  const Time while_off = now();
  ASSERT_TRUE(ask({.type = RequestType::set_source, .source = Switch::sensors, .on = true}));
  read(sensors, "power_watts", 2, while_off);
  read(sensors, "power_watts", 3, now());
  EXPECT_EQ(all_of(memory.read().samples({})).size(), 2);
  ASSERT_EQ(catalog.coverage.id_limit(), 2);
  EXPECT_EQ(catalog.coverage.begin()->state, CoverageState::off);
  EXPECT_TRUE(catalog.coverage.begin()->range.touches(while_off, while_off));
}

TEST_F(Rows, ABreakpointCanBeDisabledAndRemoved) {
  break_at("duration > 0");
  ASSERT_TRUE(ask({.type = RequestType::enable_breakpoint, .on = false, .breakpoint = 1}));
  kernel("k", 0ms, 1ms);
  EXPECT_THAT(hits(), IsEmpty());
  EXPECT_TRUE(ask({.type = RequestType::remove_breakpoint, .breakpoint = 1}));
  EXPECT_EQ(test::error_of(ask({.type = RequestType::remove_breakpoint, .breakpoint = 1})), "there is no breakpoint 1");
  EXPECT_THAT(test::error_of(ask({.type = RequestType::hold, .pid = 1})), HasSubstr("process 1 has no tracer"));
  debugger.finish();
  EXPECT_THAT(test::error_of(ask({.type = RequestType::resume})), HasSubstr("has ended"));
}

TEST(BreakRules, ThatCouldNeverBeTrueAreRefused) {
  const std::map<std::string, std::string> cases{{R"(kernel ~ "a" and line == "a.py:1")", "no one event has all"},
                                                 {R"(not (idle < 1s or duration < 1s))", "no one event has all"},
                                                 {"pid == 3", "names nothing that happens"},
                                                 {"duration > 1ms for 2s", "'for' needs"},
                                                 {R"(line == "41")", "line is never"},
                                                 {"los > 10", "unknown name 'los'"}};
  for (const auto& [text, expected] : cases) EXPECT_THAT(test::error_of(parse_break_rule(text)), HasSubstr(expected));
  EXPECT_THAT(parse_break_rule("perplexity > 3").error().fix, HasSubstr("logged.NAME"));
  EXPECT_TRUE(must(parse_break_rule(R"(kernel ~ "a" or line == "a.py:1")")).occasions.has(Occasion::stack));
}

TEST(SizedRuns, DoTheWholeSizeUnlessTimeRunsOut) {
  const probe::Workload workload{.units_per_round = 10,
                                 .run = [](std::int64_t rounds) { return Result<Duration>{rounds * 1ms}; }};
  EXPECT_EQ(must(probe::run_sized(workload, 1001)).units, 1010);
  const probe::SizedRun endless = must(probe::run_sized(workload, 1e12));
  EXPECT_TRUE(endless.is_cut_short);
  EXPECT_LT(endless.time, probe::kLongestSizedRun + 50ms);
}

}  // namespace
}  // namespace warpglass::debug
