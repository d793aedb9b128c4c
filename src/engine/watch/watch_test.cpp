#include "engine/watch/watch.hpp"

#include <malloc.h>
#include <unistd.h>

#include <atomic>

#include "base/files.hpp"
#include "engine/inputs.hpp"
#include "net/http_server.hpp"
#include "sensors/source_writer.hpp"
#include "support/memory_recording.hpp"

namespace warpglass::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr Time kStart = time_at(1'000'000'000'000);
constexpr WallTime kWallStart = wall_time_at(1'900'000'000'000'000'000);

DeviceSnapshot gpu_at(double celsius) {
  DeviceSnapshot gpu{{.vendor = Vendor::nvidia, .uuid = "GPU-0", .name = "Test"}, DeviceState::active};
  gpu.readings[Sensor::temperature] = Measurement{celsius};
  return gpu;
}

// One GPU that is read once a second, on a clock of the test's own.
class Watching : public testing::Test {
 protected:
  Watching() {
    options.overhead_pct.reset();
    options.flight.folder.folder = folder.path("incidents");
    options.alerts = {must(parse_alert("temperature_celsius > 70 for 3s"))};
  }

  void start() {
    watch.emplace(options, [this](std::string_view, const Error& error) { told += error.message + "\n"; });
    const DeviceId device = watch->sensors().catalog().device_with_uuid(watch->host(), "GPU-0", 0);
    writer.emplace(watch->sensors(), Source{.kind = SourceKind::sensors, .name = "sensors", .device = device});
    writer->write(Method{.name = "test", .longest_pause = 2s});
  }

  void pass(Duration length, double celsius) {
    for (const Time end = time + length; time < end;) {
      time += 1s;
      Reading reading{{time, time}};
      reading.values[Sensor::temperature] = celsius;
      writer->write(reading);
      watch->observe({time, kWallStart + (time - kStart)}, {time, {gpu_at(celsius)}});
      while (watch->step(time) < 1s) std::this_thread::sleep_for(1ms);
    }
  }

  std::vector<std::string> saved() const { return list_directory(folder.path("incidents")); }
  Recording last_saved() const { return must(open_inputs({folder.path("incidents/" + saved().back())})); }

  TemporaryDirectory folder;
  WatchOptions options;
  std::optional<Watch> watch;
  std::optional<SourceWriter> writer;
  Time time = kStart;
  std::string told;
};

TEST_F(Watching, SavesTheTimeBeforeAnAlertAtOnceAndTheTimeAfterLater) {
  start();
  pass(5min, 40);
  pass(3s, 75);
  EXPECT_THAT(saved(), testing::IsEmpty());
  pass(1s, 75);
  const Time fired = time;
  ASSERT_THAT(saved(), ElementsAre(testing::EndsWith("-20300317T175144.000Z.warp")));
  EXPECT_THAT(told, HasSubstr("GPU 0: temperature_celsius > 70 for 3s (temperature_celsius is 75 C)"));
  EXPECT_EQ(all_of(last_saved().samples({})).back().start, fired);

  pass(1min, 75);
  ASSERT_EQ(saved().size(), 1);
  const Recording recording = last_saved();
  const auto samples = all_of(recording.samples({}));
  EXPECT_EQ(samples.size(), 70);
  EXPECT_EQ(samples.front().start, fired - 1min);
  EXPECT_EQ(recording.catalog().coverage.begin()->range, (TimeRange{fired - 1min, fired + 10s}));
  EXPECT_THAT(all_of(recording.events({})), ElementsAre(testing::Field(&Event::start, fired)));
}

TEST_F(Watching, KeepsWithinItsQuotaAndDeletesOnlyItsOwnFiles) {
  const auto have_incident = [&] {
    pass(5s, 75);
    pass(6min, 40);
  };
  start();
  have_incident();
  const std::string first = saved().front();
  const std::string bytes = contents_of(folder.path("incidents/" + first));
  const std::string stem = first.substr(0, first.find("2030"));
  std::vector<std::string> others{"incident-elsewhere-20000101T000000.000Z.warp",
                                  stem + "20000101T000000.000Z-keep.warp"};
  for (const std::string& name : others) folder.write("incidents/" + name, bytes);
  folder.write("incidents/" + others.emplace_back(stem + "20000101T000000.000Z.warp"), "not a recording");
  const std::string link = folder.path("incidents/" + others.emplace_back(stem + "20000102T000000.000Z.warp"));
  ASSERT_EQ(symlink(others.front().c_str(), link.c_str()), 0);

  options.flight.folder.quota_bytes = static_cast<std::int64_t>(bytes.size()) * 5 / 2;
  start();
  for (int count = 0; count < 4; ++count) have_incident();
  EXPECT_THAT(saved(), AllOf(testing::SizeIs(others.size() + 2), testing::IsSupersetOf(others),
                             testing::Not(testing::Contains(first))));

  options.flight.folder.quota_bytes = 100;
  start();
  have_incident();
  EXPECT_EQ(saved().size(), others.size() + 2);
  EXPECT_THAT(told, HasSubstr("over the quota"));
}

TEST_F(Watching, HoldsADayOfPeaksInMemoryThatDoesNotGrow) {
  options.alerts.clear();
  start();
  const auto allocated = [] { return mallinfo2().uordblks + mallinfo2().hblkhd; };
  pass(1s, 69);
  pass(2h, 40);
  const std::size_t early = allocated();
  pass(1s, 66);
  pass(23h, 40);
  EXPECT_LE(allocated(), early + 16'384);

  const auto day = watch->day().rollups("GPU-0", Sensor::temperature, time, 1min);
  EXPECT_NEAR(seconds(time - day.front().start), seconds(24h), seconds(DayHistory::kBucket));
  const auto is_cooler = [](const Rollup& a, const Rollup& b) { return a.candle.max < b.candle.max; };
  EXPECT_EQ(std::max_element(day.begin(), day.end(), is_cooler)->candle.max, 66);
}

TEST(RecentRows, StartsItsCoverageLaterWhenRowsHadToGoEarly) {
  RecentRows rows;
  const SourceId source = rows.catalog().sources.add({.kind = SourceKind::trace});
  rows.catalog().coverage.add({source, CoverageState::on, {kStart, kStart + 1h}});
  for (std::size_t at = 0; at < RecentRows::kMostRowsPerTable + 10; ++at)
    rows.add(Span{.start = kStart + 1ms * static_cast<int>(at)});
  const Recording excerpt = must(rows.excerpt({kStart, kStart + 1h}));
  EXPECT_EQ(excerpt.row_count(), RecentRows::kMostRowsPerTable);
  EXPECT_EQ(excerpt.catalog().coverage.begin()->range.start, kStart + 9ms);
}

class Finding : public testing::Test {
 protected:
  std::vector<std::string> causes_after(Duration pause) {
    time += pause;
    std::vector<std::string> causes;
    for (const Incident& incident : finder.find({time}, {time, {gpu}}, {&health, 1})) causes.push_back(incident.cause);
    return causes;
  }
  std::int64_t count_of_xid(int code) { return finder.alarms_of(gpu.identity).faults.at({FaultKind::xid, code}).total; }

  IncidentFinder finder{{must(parse_alert("fan_rpm < 100")), must(parse_alert("temperature_celsius > 70"))}};
  DeviceSnapshot gpu = gpu_at(40);
  DeviceHealth health;
  Time time = kStart;
};

TEST_F(Finding, TakesEachNewFaultOnceAndCountsItsRepeats) {
  gpu.faults = {{.code = 13, .time = kStart - 1h}};
  EXPECT_THAT(causes_after(1s), ElementsAre());
  gpu.faults.push_back({.code = 31, .time = time + 1ms, .count = 2});
  EXPECT_THAT(causes_after(1s), ElementsAre("xid-31"));
  gpu.faults.back() = {.code = 31, .time = time + 1ms, .count = 5};
  EXPECT_THAT(causes_after(1s), ElementsAre());
  EXPECT_THAT(causes_after(10min), ElementsAre());
  gpu.faults.push_back({.code = 31, .time = time + 1ms, .count = 7});
  EXPECT_THAT(causes_after(1s), ElementsAre("xid-31"));
  EXPECT_EQ(count_of_xid(31), 12);
  EXPECT_EQ(count_of_xid(13), 1);
}

TEST_F(Finding, TakesAFatalFaultAndItsFindingForOneIncident) {
  health.findings = {{"thermal-margin", HealthStatus::warning}};
  EXPECT_THAT(causes_after(1s), ElementsAre());
  health.findings = {{"xid-79", HealthStatus::offline}};
  gpu.faults = {{.code = 79, .time = time + 1ms}};
  EXPECT_THAT(causes_after(1s), ElementsAre("xid-79"));
  EXPECT_THAT(causes_after(1h), ElementsAre());
}

TEST_F(Finding, TakesAHangUnderItsFindingsNameAndAction) {
  EXPECT_THAT(causes_after(1s), ElementsAre());
  gpu.faults = {{.kind = FaultKind::hang, .time = time + 1ms}};
  const MachineSnapshot machine{time + 1s, {gpu}};
  const auto incidents = finder.find({machine.time}, machine, HealthJudge{}.judge(machine));
  ASSERT_THAT(incidents, ElementsAre(testing::Field(&Incident::cause, "gpu-hang")));
  EXPECT_THAT(incidents[0].action, HasSubstr("Restart the program"));
}

TEST_F(Finding, WarnsOfAnAlertOnASensorThatNoGpuHas) {
  const std::vector alerts{must(parse_alert("fan_rpm < 100 or temperature_celsius > 70 or score < 0.5"))};
  EXPECT_THAT(blind_alerts(alerts, {time, {gpu}}),
              ElementsAre(testing::Field(&Error::message, HasSubstr("names fan_rpm,"))));
  gpu.state = DeviceState::asleep;
  EXPECT_THAT(blind_alerts(alerts, {time, {gpu}}), testing::IsEmpty());
}

TEST_F(Finding, LeavesTheCpuOutOfAlertsThatDoNotNameAKind) {
  gpu = gpu_at(90);
  gpu.identity.kind = DeviceKind::cpu;
  EXPECT_THAT(causes_after(1s), ElementsAre());
  finder = IncidentFinder{{must(parse_alert("kind == 'cpu' and temperature_celsius > 70"))}};
  EXPECT_THAT(causes_after(1s), ElementsAre("alert"));
}

TEST(ProgramStats, HaveABoundedNumberOfNamesAndNoArguments) {
  ProgramStats stats;
  for (int kernel = 0; kernel < 1000; ++kernel)
    stats.times_of("python -u 'train.py' --key SECRET", "kernel " + std::to_string(kernel)).add(10us, kStart);
  EXPECT_EQ(stats.kernels.size(), ProgramStats::kMostKernels + 1);
  EXPECT_EQ(stats.kernels.at({"(other)", "(other)"}).counts[1], 800);
  stats.kernels.at({"train", "kernel 0"}).add(1min, kStart + 1h);
  stats.forget_unused(kStart + 2h);
  ASSERT_EQ(stats.kernels.size(), 1);
  EXPECT_EQ(stats.kernels.begin()->second.counts.back(), 1);
}

TEST(Webhook, IsTriedAgainOnlyAfterFailuresThatMayPass) {
  const auto attempts_for = [](const std::vector<int>& answers) {
    std::atomic<std::size_t> attempts = 0;
    auto server = must(net::HttpServer::listen("127.0.0.1", 0));
    server.serve(
        [&](const net::Request&) { return net::Response{answers.at(std::min(attempts++, answers.size() - 1))}; });
    std::promise<void> never;
    const Status status =
        Webhook{{.host = "127.0.0.1", .port = server.port()}, 1ms}.call({}, "", StopSignal{never.get_future()});
    return std::pair{static_cast<int>(attempts), static_cast<bool>(status)};
  };
  EXPECT_EQ(attempts_for({503, 429, 204}), std::pair(3, true));
  EXPECT_EQ(attempts_for({404}), std::pair(1, false));
  EXPECT_EQ(attempts_for({500}), std::pair(Webhook::kAttempts, false));
}

}  // namespace
}  // namespace warpglass::test
