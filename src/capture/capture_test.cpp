// Programs and their signals are tested in real processes, in tests/e2e.

#include <cmath>
#include <random>

#include "capture/trace_schedule.hpp"
#include "capture/traced_process.hpp"
#include "capture/wrappers.hpp"
#include "support/memory_recording.hpp"
#include "wire/producer.hpp"

namespace warpglass::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

class Records : public testing::Test, CaptureObserver {
 protected:
  void on_process(ProcessId) override {}
  void on_calling_thread(ProcessId, std::int64_t) override {}
  void on_device_in_use(DeviceId device, const std::string&) override { used.push_back(device); }

  template <class Record>
  void send(const Record& record, const std::string& text = "") {
    const std::string bytes = std::string(reinterpret_cast<const char*>(&record), sizeof record) + text;
    process.receive({{Record::kType, wire::Clock::monotonic, static_cast<std::uint16_t>(text.size())}, bytes});
  }

  auto coverage() {
    std::vector<std::tuple<CoverageState, std::int64_t, std::int64_t>> rows;
    for (const Coverage& row : memory.catalog().coverage)
      rows.emplace_back(row.state, nanoseconds(row.range.start), nanoseconds(row.range.end));
    return rows;
  }

  MemoryRecording memory;
  ProcessDirectory directory{memory.catalog()};
  CaptureContext context{memory.sink(), directory, *this};
  TracedProcess process{context, directory.process(1, 1), 3};
  std::vector<DeviceId> used;
};

TEST_F(Records, WorkBeforeItsDeviceIsDescribedEndsUpOnTheKnownDevice) {
  const DeviceId known = memory.catalog().device_with_uuid(directory.host(), "GPU-a", 5);
  send(wire::DeviceInUse{0});
  send(wire::Kernel{{.start = 1, .end = 2, .link = 9}});
  send(wire::Device{}, wire::join_texts({"GPU-a", "", "Card"}));
  const Recording recording = memory.read();
  const Span span = all_of(recording.spans({})).at(0);
  EXPECT_EQ(recording.catalog().tracks[span.track].device, known);
  EXPECT_EQ(span.link, Link{(std::int64_t{3} << wire::kLinkBits) + 9});
  EXPECT_THAT(used, ElementsAre(known));
}

TEST_F(Records, RangesPairInEitherOrderAndEndWithTheProcess) {
  send(wire::RangeEnd{20, 1});
  send(wire::RangeBegin{10, 1});
  send(wire::RangeBegin{30, 2});
  process.close(time_at(70));
  const auto spans = all_of(memory.read().spans({}));
  ASSERT_EQ(spans.size(), 2);
  EXPECT_EQ(spans[0].duration, 10ns);
  EXPECT_EQ(spans[1].duration, 40ns);
}

TEST_F(Records, AWindowIsWholeOnlyFromItsFirstWorkEvenWhenThatComesLate) {
  using enum CoverageState;
  send(wire::Started{});
  send(wire::Switched{100, wire::Mode::tracing});
  send(wire::Switched{200, wire::Mode::paused, 1});
  send(wire::Switched{300, wire::Mode::tracing, 1});
  send(wire::Kernel{{.start = 190, .end = 210}});
  send(wire::Switched{400, wire::Mode::paused, 1});
  send(wire::Kernel{{.start = 330, .end = 340}});
  process.coverage()->extend(time_at(500));
  EXPECT_THAT(coverage(), ElementsAre(std::tuple{on, 100, 200}, std::tuple{off, 200, 330}, std::tuple{on, 330, 400},
                                      std::tuple{off, 400, 500}));
}

TEST_F(Records, TimeAtAHoldIsUncoveredThroughItsSteps) {
  using enum CoverageState;
  send(wire::Started{});
  send(wire::Switched{100, wire::Mode::tracing});
  send(wire::Held{200, 1}, "clFinish");
  send(wire::Kernel{{.start = 250, .end = 260}});
  send(wire::Held{300, 2}, "clEnqueueTask");
  EXPECT_EQ(process.hold().round, 2);
  EXPECT_EQ(process.hold().before, "clEnqueueTask");
  send(wire::Released{400});
  send(wire::Kernel{{.start = 410, .end = 420}});
  process.coverage()->extend(time_at(500));
  EXPECT_EQ(process.hold().round, 0);
  EXPECT_THAT(coverage(), ElementsAre(std::tuple{on, 100, 200}, std::tuple{off, 200, 410}, std::tuple{on, 410, 500}));
}

TEST_F(Records, ValuesThatAreNotFiniteAreCountedAndMarked) {
  send(wire::Name{wire::NameKey{1}}, "loss");
  send(wire::Name{wire::NameKey{2}}, "step");
  const std::array<wire::NamedValue, 2> values{{{std::nan(""), wire::NameKey{1}}, {7, wire::NameKey{2}}}};
  send(wire::Values{10}, std::string(reinterpret_cast<const char*>(values.data()), sizeof values));
  const Recording recording = memory.read();
  const Sample sample = all_of(recording.samples({})).at(0);
  std::map<std::string, double> read;
  for (const auto& [series, value] : sample.values) read[recording.catalog().series[series].name] = value;
  EXPECT_EQ(read, (std::map<std::string, double>{{"nonfinite", 1}, {"step", 7}}));
  EXPECT_EQ(recording.catalog().text(all_of(recording.events({})).at(0).name), "loss is nan");
}

TEST_F(Records, AModelIsDescribedOnlyByAllOfItsPartsInOrder) {
  send(wire::ModelPart{1, 0, 4}, "ab");
  send(wire::ModelPart{1, 2, 4}, "cd");
  send(wire::ModelPart{1, 0, 6}, "uv");
  send(wire::ModelPart{1, 4, 6}, "yz");
  ASSERT_EQ(memory.catalog().sources.id_limit(), 2);
  EXPECT_EQ(memory.catalog().sources.begin()->method, "abcd");
}

TEST_F(Records, NoiseLeavesARecordingThatOpens) {
  std::mt19937 random{1};
  for (int count = 0; count < 20'000; ++count) {
    std::string bytes(random() % 128, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random() % 3 == 0 ? random() : 0);
    process.receive({{static_cast<wire::Type>(random() % 22), static_cast<wire::Clock>(random() % 3),
                      static_cast<std::uint16_t>(random() % 16)},
                     bytes});
  }
  process.close(now());
  const Recording recording = memory.read();
  EXPECT_GT(all_of(recording.spans({})).size() + all_of(recording.allocations({})).size() +
                all_of(recording.events({})).size(),
            100);
  EXPECT_GT(recording.catalog().count_of(ProblemKind::unreadable), 0);
}

TEST(Cycles, BecomeTimesThatLaterReadingsDoNotMove) {
  CycleBridge bridge;
  bridge.observe({.cycles = 1000, .time = 100});
  bridge.observe({.cycles = 4000, .time = 1100});
  EXPECT_FALSE(bridge.reaches(4001));
  for (std::int64_t at = 1; at <= 100; ++at) bridge.observe({.cycles = 4000 + at * 2000, .time = 1100 + at * 1000});
  EXPECT_EQ(bridge.to_time(2500), time_at(600));
  EXPECT_EQ(bridge.to_time(5000), time_at(1600));
  EXPECT_EQ(bridge.to_time(INT64_MIN), time_at(100));
  EXPECT_EQ(bridge.to_time(INT64_MAX), time_at(101'100));

  bridge.observe({.cycles = 10, .time = 200'000});  // after a sleep
  bridge.observe({.cycles = 210, .time = 200'100});
  EXPECT_EQ(bridge.to_time(110), time_at(200'050));
}

double share_traced(std::int64_t launches_per_second, double allowed) {
  TraceSchedule schedule{Time{}, allowed};
  std::int64_t ticks_traced = 0;
  constexpr int kTicks = 100'000;
  for (int tick = 0; tick < kTicks; ++tick) {
    ticks_traced += schedule.should_trace(Time{tick * 10ms}, ticks_traced * launches_per_second / 100, 1) ? 1 : 0;
  }
  return static_cast<double>(ticks_traced) / kTicks;
}

TEST(Schedule, TracesAsMuchAsTheAllowanceBuys) {
  EXPECT_EQ(share_traced(1000, 0.01), 1);
  EXPECT_NEAR(share_traced(100'000, 0.015), 0.1, 0.005);
}

std::string fix_for(std::string_view line) {
  const auto words = split(line, ' ');
  return wrapper_warning({words.begin(), words.end()}, "/w").value_or(Error{}).fix;
}

TEST(Wrappers, GetWarpglassPutInside) {
  EXPECT_EQ(fix_for("srun -n4 -l --gres gpu:1 --exclusive python a.py -n 3"),
            "srun -n4 -l --gres gpu:1 --exclusive /w/bin/warpglass run -- python a.py -n 3");
  EXPECT_EQ(fix_for("sudo docker run --rm -it --gpus all image python a.py"),
            "sudo docker run --rm -it --gpus all -v /w:/opt/warpglass:ro -v \"$PWD\":/recordings image "
            "/opt/warpglass/bin/warpglass run -o /recordings/ -- python a.py");
  EXPECT_EQ(fix_for("apptainer exec --nv -B /data a.sif ./app"),
            "apptainer exec --nv -B /data --bind /w a.sif /w/bin/warpglass run -- ./app");
  EXPECT_EQ(fix_for("srun -N"), "srun -N /w/bin/warpglass run -- COMMAND");
  EXPECT_EQ(fix_for("python docker"), "");
}

}  // namespace
}  // namespace warpglass::test
