// The library as a C++ program sees it: through the public headers alone.

#include <gmock/gmock.h>

#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <future>
#include <thread>

#include "warpglass/warpglass.hpp"

namespace {

namespace wg = warpglass::v1;
using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* kRecording = WARPGLASS_FIXTURE;

template <class Call>
std::string refusal(warpglass_status status, Call call) {
  try {
    call();
  } catch (const wg::Error& error) {
    EXPECT_EQ(error.status(), status) << error.what();
    return error.what();
  }
  return "nothing was thrown";
}

std::vector<std::complex<float>> tone(std::size_t count, double cycles_per_sample) {
  std::vector<std::complex<float>> samples(count);
  for (std::size_t at = 0; at < count; ++at)
    samples[at] = std::polar(1.0, 2 * M_PI * cycles_per_sample * static_cast<double>(at));
  return samples;
}

std::size_t peak_of(wg::View<float> values) { return std::max_element(values.begin(), values.end()) - values.begin(); }

TEST(Interface, RefusesNullAndUnsizedArguments) {
  warpglass_recording* recording = nullptr;
  warpglass_plane* plane = nullptr;
  warpglass_buffer buffer{};
  const char* const no_path = nullptr;
  const warpglass_samples no_data{.size = sizeof no_data, .count = 4096};
  for (const warpglass_status status :
       {warpglass_recording_open(nullptr, 1, nullptr, &recording),
        warpglass_recording_open(&no_path, 1, nullptr, &recording),
        warpglass_recording_open(&kRecording, 1, nullptr, nullptr),
        warpglass_recording_report(nullptr, nullptr, &buffer), warpglass_monitor_start(nullptr, nullptr),
        warpglass_monitor_snapshot(nullptr, nullptr), warpglass_machine_pick(nullptr, nullptr, nullptr, 1),
        warpglass_cuda_ordinal(nullptr, nullptr), warpglass_signal_psd(nullptr, nullptr, nullptr, &plane),
        warpglass_signal_psd(&no_data, nullptr, nullptr, &plane)}) {
    EXPECT_EQ(status, WARPGLASS_BAD_INPUT);
  }
  const warpglass_chart_options unsized{.title = "lost in silence"};
  EXPECT_EQ(warpglass_chart_candles(nullptr, 0, &unsized, &buffer), WARPGLASS_BAD_INPUT);
  EXPECT_THAT(warpglass_last_error(), HasSubstr("`size`"));
  warpglass_recording_free(nullptr);
  warpglass_table_free(nullptr);
  warpglass_plane_free(nullptr);
  warpglass_machine_free(nullptr);
  warpglass_monitor_stop(nullptr);
  warpglass_subscription_free(nullptr);
}

TEST(Interface, TakesTheOptionsOfAnOlderProgram) {
  const auto samples = tone(4096, 0.25);
  const warpglass_samples input = {.size = sizeof input, .data = samples.data(), .count = samples.size()};
  const warpglass_spectrum_options options{
      .size = offsetof(warpglass_spectrum_options, segment), .fft_size = 64, .window = "not read"};
  warpglass_plane* plane = nullptr;
  ASSERT_EQ(warpglass_signal_psd(&input, &options, nullptr, &plane), WARPGLASS_OK);
  EXPECT_EQ(wg::signal::Plane(plane).columns().count, 64);
}

TEST(Recordings, GiveTheVerdictAndRowsThatAgreeWithIt) {
  const wg::Recording recording(kRecording);
  const wg::Verdict verdict = recording.verdict();
  EXPECT_EQ(verdict.findings.at(0).cause, "small-grid");
  EXPECT_GT(verdict.findings[0].speedup, 10);
  EXPECT_EQ(verdict.step_count, 27);
  const wg::Kernel& kernel = verdict.kernels.at(0);
  EXPECT_NEAR(kernel.counters.at("threads_per_warp"), 32, 0.1);

  const wg::Table spans = recording.table("spans", "name,duration_ns,stream");
  std::int64_t total_ns = 0;
  for (std::size_t row = 0; row < spans.size(); ++row) {
    if (spans["name"].text(row) == kernel.name) total_ns += spans["duration_ns"].integers()[row];
  }
  EXPECT_EQ(total_ns, kernel.total.count());
  EXPECT_TRUE(spans["stream"].is_absent(0));
  EXPECT_THAT(refusal(WARPGLASS_BAD_INPUT, [&] { spans["name"].reals(); }), HasSubstr("does not hold reals"));
  EXPECT_THAT(refusal(WARPGLASS_BAD_INPUT, [] { wg::Recording("nowhere.warp"); }), HasSubstr("nowhere.warp"));
}

TEST(Signals, FindAToneInEachTransform) {
  const auto values = tone(4096, 0.125);
  const wg::signal::Samples samples(values, 8000);
  for (const wg::signal::Plane& plane :
       {wg::signal::psd(samples), wg::signal::spectrogram(samples, {.fft_size = 64}),
        wg::signal::wvd(samples, {.rows = 8}), wg::signal::cwd(samples, {.rows = 8}), wg::signal::fam(samples)}) {
    EXPECT_EQ(plane.columns()[peak_of(plane.row(plane.rows().count / 2))], 1000);
  }
  const wg::signal::Plane profile = wg::signal::fam(samples).profile();
  EXPECT_EQ(profile.columns()[peak_of(profile.values())], 0);
  EXPECT_EQ(wg::signal::dna(samples, {.regions = 4}).rows().count, 12);
  EXPECT_NEAR(wg::signal::cumulants(samples).c42.real(), -1, 1e-4);
  EXPECT_THAT(refusal(WARPGLASS_BAD_INPUT, [&] { wg::signal::psd(samples, {.window = "han"}); }), HasSubstr("hann"));
}

TEST(Signals, ScaleIntegers) {
  const std::vector<std::uint8_t> stored{132, 124, 124, 132, 132, 124, 124, 132};
  const auto samples = wg::signal::Samples(stored.data(), stored.size() / 2, "cu8").scaled(128, 0.25);
  EXPECT_DOUBLE_EQ(wg::signal::cumulants(samples).c21.real(), 2);
}

TEST(Charts, DrawAloneInBatchesAndLive) {
  const std::vector<wg::chart::Candle> candles{{0, 1, 3, 1, 2, 10}, {60'000'000'000, 2, 4, 1, 3, 20}};
  const wg::chart::Options options{.title = "T", .width = 320, .height = 200, .format = "png"};
  const std::string picture = wg::chart::candles(candles, options);
  EXPECT_THAT(picture, StartsWith("\x89PNG"));
  const auto batch = wg::chart::batch({{candles}, {candles, "U"}}, options, "cpu");
  EXPECT_EQ(batch.at(0), picture);
  EXPECT_NE(batch.at(1), picture);

  wg::chart::LiveChart live(options);
  live.set_candles(candles);
  const std::string before = live.picture();
  live.update_price(9);
  EXPECT_NE(live.picture(), before);
  wg::chart::Server server;
  server.show("a", live);
  EXPECT_THAT(server.address(), StartsWith("http://127.0.0.1:"));

  const std::vector<double> y{1, 2, 3};
  EXPECT_THAT(refusal(WARPGLASS_BAD_INPUT, [&] { wg::chart::plot({{"y", y, {y.data(), 2}}}); }), HasSubstr("length"));
}

// A machine with one AMD card, whose files a test writes.
class Monitors : public testing::Test {
 protected:
  Monitors() {
    EXPECT_NE(mkdtemp(root.data()), nullptr);
    setenv("WARPGLASS_SYSROOT", root.c_str(), 1);
    unsetenv("CUDA_VISIBLE_DEVICES");
    write("uevent", "DRIVER=amdgpu\nPCI_ID=1002:7550\nPCI_SLOT_NAME=0000:03:00.0");
    write("mem_info_vram_total", "8589934592");
    write("mem_info_vram_used", "1073741824");
    write("hwmon/hwmon1/temp1_crit", "100000");
    heat_to(40);
  }
  ~Monitors() override { std::filesystem::remove_all(root); }

  void write(const std::string& name, const std::string& text) const {
    const std::filesystem::path path = root + "/sys/class/drm/card0/device/" + name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(root + "/draft") << text << '\n';
    std::filesystem::rename(root + "/draft", path);
  }
  void heat_to(int celsius) const { write("hwmon/hwmon1/temp1_input", std::to_string(1000 * celsius)); }

  std::string root = testing::TempDir() + "warpglass-XXXXXX";
};

TEST_F(Monitors, KeepAbsentReadingsAbsentAndSayWhyNothingFits) {
  const wg::Machine machine = wg::health();
  const wg::Device gpu = machine.pick({.vendor = "amd", .least_free_bytes = 7LL << 30});
  EXPECT_EQ(gpu.reading("temperature_celsius").value, 40);
  EXPECT_EQ(gpu.reading("fan_rpm").value, std::nullopt);
  EXPECT_EQ(gpu.reading("fan_rpm").absent, "unsupported");
  EXPECT_THAT(refusal(WARPGLASS_UNAVAILABLE, [&] { machine.pick({.vendor = "amd", .least_free_bytes = 8LL << 30}); }),
              HasSubstr("has 7.00 GiB free, not 8.00 GiB"));
  EXPECT_THAT(refusal(WARPGLASS_UNAVAILABLE, [&] { machine.pick(1000); }), HasSubstr("1,000 GPUs are wanted"));
}

TEST_F(Monitors, WaitForACallThatIsUnderWayBeforeCancelling) {
  wg::Monitor monitor;
  std::promise<wg::Change> begun;
  std::atomic<bool> has_ended = false;
  std::once_flag once;
  wg::Subscription subscription = monitor.on_change([&](const wg::Change& change) {
    std::call_once(once, [&] { begun.set_value(change); });
    std::this_thread::sleep_for(100ms);
    has_ended = true;
  });
  heat_to(105);
  const wg::Change change = begun.get_future().get();
  subscription.cancel();
  EXPECT_TRUE(has_ended);
  EXPECT_EQ(change.before.value().status, "healthy");
  EXPECT_NE(change.after.value().status, "healthy");
}

TEST_F(Monitors, LetACallbackEndItsSubscriptionAndItsMonitor) {
  std::optional<wg::Monitor> monitor{std::in_place};
  std::promise<void> subscribed;
  const auto done = std::make_shared<std::promise<void>>();
  wg::Subscription subscription;
  subscription = monitor->on_change([&, done](const wg::Change&) {
    subscribed.get_future().wait();
    subscription.cancel();
    monitor.reset();
    done->set_value();
  });
  subscribed.set_value();
  heat_to(105);
  EXPECT_EQ(done->get_future().wait_for(120s), std::future_status::ready);
}

}  // namespace
