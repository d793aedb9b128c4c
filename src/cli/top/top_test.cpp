#include <fstream>

#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/top/frame.hpp"
#include "cli/top/log_lines.hpp"
#include "cli/top/moments.hpp"
#include "cli/top/replay.hpp"
#include "support/memory_recording.hpp"

namespace warpglass::top {
namespace {

using namespace std::chrono_literals;
using test::must;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr double kGiB = 0x1p30;
constexpr std::string_view kHostile = "\x1b[2J\"a,b\"\n\xf8日本語e\u0301";

class Top : public testing::Test {
  void SetUp() override { ASSERT_TRUE(adopt_locale()); }
  test::ScopedVariable locale_{"LC_ALL", "C.UTF-8"};
};

DeviceSnapshot gpu_at(int index, int second) {
  DeviceSnapshot gpu{.identity = {.index = index,
                                  .uuid = "GPU-" + std::to_string(index),
                                  .name = "NVIDIA H100 80GB HBM3",
                                  .driver_version = "580.95"},
                     .state = DeviceState::active};
  gpu.readings.withdraw(Absent::unsupported);
  const bool pauses = (second + 5 * index) % 24 < 3;
  const double work = pauses ? 0 : index == 1 ? 0.1 : 0.8 + 0.04 * ((second * 7 + index) % 5);
  using enum Sensor;
  for (const auto& [sensor, value] :
       std::initializer_list<std::pair<Sensor, double>>{{busy, pauses ? 0 : 100},
                                                        {sm_active, 98 * work},
                                                        {tensor_active, 66 * work},
                                                        {dram, 45 * work},
                                                        {memory_total, 80 * kGiB},
                                                        {memory_used, (40 + second / 6.0) * kGiB},
                                                        {power_limit, 700},
                                                        {power, 120 + 540 * work},
                                                        {temperature_limit, 87},
                                                        {temperature, 52 + 16 * work},
                                                        {sm_clock_max, 1980},
                                                        {sm_clock, 1755},
                                                        {pcie_generation, 5},
                                                        {pcie_width, 16}}) {
    gpu.readings[sensor] = Measurement{value};
  }
  gpu.processes = {{.pid = 4100 + index,
                    .user = index % 2 == 0 ? "maya" : "jonas",
                    .command = "python train.py --rank " + std::to_string(index),
                    .container = index == 2 ? std::string(64, 'c') : "",
                    .pod = index == 1 ? "6f1d2c3b-0000-0000-0000-000000000000" : "",
                    .slurm_job = index == 0 ? "88123" : "",
                    .memory_bytes = static_cast<std::int64_t>((59 - index) * kGiB),
                    .busy_pct = 90 + index % 3}};
  return gpu;
}

// Two minutes of GPUs at work, with a silence. The second does little, and the third is lost near the end.
Model machine_of(int gpus) {
  Model model{.host = "node17"};
  for (int second = 1; second <= 116; ++second) {
    if (second > 70 && second < 78) continue;
    model.now = {.machine = {.time = Time{} + second * 1s}};
    for (int index = 0; index < gpus; ++index) {
      DeviceSnapshot& gpu = model.now.machine.devices.emplace_back(gpu_at(index, second));
      DeviceHealth& health = model.now.health.emplace_back(DeviceHealth{HealthStatus::healthy, 1.0});
      if (index != 2 || second < 105) continue;
      gpu = {.identity = gpu.identity, .state = DeviceState::lost};
      gpu.readings.withdraw(Absent::device_lost);
      health = {.status = HealthStatus::offline,
                .score = 0,
                .findings = {{"xid-79",
                              HealthStatus::offline,
                              "it has fallen off the bus",
                              {"Xid 79, once"},
                              "drain the node and reboot it"}}};
    }
    model.history.add(model.now.machine);
  }
  return model;
}

std::string frame_text(const Model& model, Size size, const View& view = {}) {
  return draw_frame(model, view, size).canvas.text();
}

// WARPGLASS_UPDATE_GOLDEN=1 writes the files anew.
void expect_golden(const std::string& name, const std::string& text) {
  const std::string path = test::fixture_path("top/" + name + ".txt");
  if (environment_variable("WARPGLASS_UPDATE_GOLDEN")) std::ofstream{path} << text;
  EXPECT_EQ(text, test::contents_of(path)) << name;
}

TEST_F(Top, DrawsTheGoldenFrames) {
  expect_golden("one-40x10", frame_text(machine_of(1), {40, 10}));
  expect_golden("one-80x24", frame_text(machine_of(1), {80, 24}));
  expect_golden("four-80x24-ascii", frame_text(machine_of(4), {80, 24}, {.device = 1, .ascii = true}));
  expect_golden("four-120x36-colour", draw_frame(machine_of(4), {}, {120, 36}).canvas.text(true));
  expect_golden("sixteen-40x10", frame_text(machine_of(16), {40, 10}, {.device = 9}));
  expect_golden("sixteen-240x60", frame_text(machine_of(16), {240, 60}));
  expect_golden("details-80x24", frame_text(machine_of(4), {80, 24}, {.tab = Tab::details, .device = 2}));
  expect_golden("once-100", draw_still(machine_of(4), {}, 100).text());
}

TEST_F(Top, KeepsTheChosenDeviceAndTheKeysInSightAtEverySize) {
  for (const int gpus : {1, 3, 16}) {
    const Model model = machine_of(gpus);
    for (const Size size : {Size{40, 10}, {41, 11}, {63, 29}, {64, 30}, {81, 12}, {133, 31}, {300, 10}, {40, 80}}) {
      const std::string text = frame_text(model, size, {.device = gpus - 1});
      EXPECT_THAT(text, HasSubstr("▸GPU " + std::to_string(gpus - 1)));
      EXPECT_THAT(std::string(split(text, '\n')[size.height - 1]), HasSubstr("q quit"));
      EXPECT_EQ(contains(text, "drain the node"), gpus > 2) << text;
    }
  }
}

TEST_F(Top, DrawsEveryViewWithinAnySize) {
  for (const Model& model : {Model{}, machine_of(3)}) {
    for (const Tab tab : {Tab::overview, Tab::graphs, Tab::processes, Tab::details, Tab::help}) {
      for (const Size size : {Size{0, 0}, {1, 1}, {30, 5}, {31, 6}, {90, 7}}) {
        const std::string text = frame_text(model, size, {.tab = tab, .device = 7, .scroll = 99, .zoom = -7});
        EXPECT_EQ(std::count(text.begin(), text.end(), '\n'), size.height);
      }
    }
  }
}

TEST_F(Top, TellsZeroFromNotMeasuredAndKeepsPeaks) {
  Model model;
  for (const auto& [second, busy] : {std::pair{1, 100.0}, {2, 0.0}, {5, 0.0}, {6, 0.0}}) {
    model.now = {.machine = {Time{} + second * 1s, {{.state = DeviceState::active}}}, .health = {{}}};
    model.now.machine.devices[0].readings[Sensor::busy] = Measurement{busy};
    model.history.add(model.now.machine);
  }
  EXPECT_THAT(frame_text(model, {40, 5}, {.tab = Tab::graphs}), HasSubstr(" ▆▁  ▁▁\n"));
  EXPECT_THAT(frame_text(model, {40, 5}, {.tab = Tab::graphs, .zoom = -1}), HasSubstr(" ▆ ▁\n"));
}

TEST_F(Top, SaysWhyAReadingIsAbsent) {
  Model model = machine_of(1);
  model.history = History{1s};
  model.now.machine.devices[0].readings[Sensor::sm_active] = Absent::no_permission;
  EXPECT_THAT(frame_text(model, {80, 24}), HasSubstr("n/a ┤ no permission"));
}

TEST_F(Top, SortsFiltersAndScrollsProcesses) {
  Model model = machine_of(5);
  model.now.machine.devices[0].processes[0].memory_bytes.reset();
  View view{.tab = Tab::processes};
  const auto ranks_after = [&](std::initializer_list<Action> actions, int height = 12) {
    for (const Action action : actions) view = after(action, view, model);
    std::string ranks;
    const std::string text = frame_text(model, {100, height}, view);
    for (const std::string_view line : split(text, '\n')) {
      if (contains(line, "--rank")) ranks += line.back();
    }
    return ranks;
  };
  EXPECT_EQ(ranks_after({}), "1340");
  EXPECT_EQ(ranks_after({Action::sort}), "1403");
  EXPECT_EQ(ranks_after({Action::sort, Action::reverse}), "4310");
  EXPECT_EQ(ranks_after({Action::down}, 6), "31");
  EXPECT_EQ(ranks_after({Action::filter}), "0");
}

TEST_F(Top, KeepsNamesAsText) {
  Model model = machine_of(1);
  DeviceSnapshot& gpu = model.now.machine.devices[0];
  model.host = gpu.identity.name = gpu.processes[0].command = gpu.processes[0].user = kHostile;
  for (int width = 40; width < 130; width += 7) {
    const std::string text = frame_text(model, {width, 24});
    EXPECT_TRUE(is_valid_utf8(text));
    EXPECT_THAT(text, Not(HasSubstr("\x1b")));
    for (const std::string_view line : split(text, '\n')) EXPECT_LE(width_of(line), width);
    const std::string ascii = frame_text(model, {width, 24}, {.ascii = true});
    EXPECT_TRUE(std::all_of(ascii.begin(), ascii.end(), [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); }));
  }
  EXPECT_THAT(frame_text(model, {130, 24}), HasSubstr("\\x1b[2J\"a,b\"\\x0a\uFFFD日本語e\u0301"));
  EXPECT_THAT(csv_rows(model.now), HasSubstr(",\"\\x1b[2J\"\"a,b\"\"\\x0a\uFFFD日本語e\u0301\","));
}

TEST_F(Top, CutsTextBeforeAWideCharacterThatWouldNotFit) {
  Canvas canvas{{6, 1}, false};
  canvas.put(0, 0, {{"ab日本語"}}, 6);
  EXPECT_EQ(canvas.text(), "ab日…\n");
}

class Replay : public Top {
 protected:
  void add(Duration at, std::string_view name, double value, Duration length = {}) {
    recording_.sink().add(Sample{kStart + at, length, source_, {{catalog().series_named(source_, name), value}}});
  }
  Catalog& catalog() { return recording_.catalog(); }
  ReplayFeed load(std::optional<Duration> step) { return must(ReplayFeed::load(recording_.read(), "a.warp", step)); }

  // -1 where it is absent.
  std::vector<double> values_of(Sensor sensor, Duration step) {
    std::vector<double> values;
    must(for_each_moment(recording_.read(), step, [&](const Moment& moment) {
      values.push_back(moment.machine.devices[0].readings.value(sensor).value_or(-1));
      return true;
    }));
    return values;
  }

  static constexpr Time kStart = Time{} + 1000s;
  test::MemoryRecording recording_;
  SourceId source_ = catalog().sources.add({.device = catalog().devices.add({.name = "H100"})});
};

TEST_F(Replay, WeighsCountersByTimeAndDoesNotCarryThemOn) {
  add(0s, "sm_active_pct", 100, 250ms);
  add(250ms, "sm_active_pct", 20, 750ms);
  add(1s, "sm_active_pct", 4000, 1s);
  add(2s, "sm_active_pct", 10, 2s);
  EXPECT_THAT(values_of(Sensor::sm_active, 1s), ElementsAre(40, -1, 10, 10));
}

TEST_F(Replay, LetsAReadingLapseButNotALimit) {
  add(0s, "power_limit_watts", 700);
  add(0s, "power_watts", 300);
  for (int second = 0; second < 5; ++second) add(second * 1s, "busy_pct", 50);
  EXPECT_THAT(values_of(Sensor::power, 1s), ElementsAre(300, 300, -1, -1, -1));
  EXPECT_THAT(values_of(Sensor::power_limit, 1s), testing::Each(700));
}

TEST_F(Replay, PassesOverASilenceOfYears) {
  add(0s, "busy_pct", 10);
  add(500'000h, "busy_pct", 20);
  EXPECT_THAT(values_of(Sensor::busy, 1s), ElementsAre(10, 10, 20));
  EXPECT_THAT(test::error_of(ReplayFeed::load(recording_.read(), "", 1s)), HasSubstr("longer than 16,384 steps"));
  ReplayFeed feed = load({});
  feed.seek(250'000h);
  EXPECT_FALSE(feed.model().now.machine.devices[0].readings[Sensor::busy]);
}

TEST_F(Replay, PlaysPausesAndSeeks) {
  for (int second = 0; second < 80; ++second) add(second * 1s, "busy_pct", second + 1);
  ReplayFeed feed = load(1s);
  Time clock;
  const auto busy_after = [&](std::initializer_list<Action> actions, int seconds) {
    for (const Action action : actions) feed.act(action);
    feed.advance(clock);
    for (int passed = 0; passed < seconds; ++passed) feed.advance(clock += 1s);
    return feed.model().now.machine.devices[0].readings.value(Sensor::busy);
  };
  EXPECT_EQ(busy_after({}, 3), 4);
  EXPECT_EQ(busy_after({Action::faster, Action::faster}, 2), 12);
  EXPECT_EQ(busy_after({Action::pause}, 5), 12);
  EXPECT_EQ(busy_after({Action::seek_forward, Action::step_forward}, 1), 15);
  EXPECT_EQ(busy_after({Action::pause}, 30), 80);
  EXPECT_TRUE(feed.model().is_paused);
  EXPECT_EQ(busy_after({Action::pause}, 0), 1);
}

TEST_F(Replay, ShowsAnIncidentOnceItHasHappened) {
  for (int second = 0; second < 40; ++second) add(second * 1s, "busy_pct", second < 30 ? 100 : 0);
  const TrackId track = catalog().tracks.add({.name = "incidents"});
  recording_.sink().add(Event{kStart + 30s, track, catalog().intern("GPU 0: it has fallen off the bus")});
  ReplayFeed feed = load(1s);
  feed.seek(29s);
  EXPECT_THAT(frame_text(feed.model(), {80, 12}), Not(HasSubstr("fallen")));
  feed.seek(33s);
  expect_golden("replay-80x12", frame_text(feed.model(), {80, 12}));
}

TEST_F(Replay, RefusesARecordingWithoutSamples) {
  EXPECT_THAT(test::error_of(ReplayFeed::load(recording_.read(), "", {})), HasSubstr("no sensor or counter samples"));
}

}  // namespace
}  // namespace warpglass::top
