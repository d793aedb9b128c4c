// Serves made-up counters of 8 devices, 22 series each at 1 kHz, through the product's own tap, hub and server.
//   dashboard_source                    prints its address, and runs until a signal
//   dashboard_source SECONDS VIEWERS    also watches it, and prints what the viewers saw as JSON. Of several, one
//   stalls

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "base/decimal.hpp"
#include "capture/signal_inbox.hpp"
#include "engine/live/live_tap.hpp"
#include "model/sensor_table.hpp"
#include "net/http_client.hpp"
#include "server/feed/feed.hpp"
#include "server/feed/test_client.hpp"
#include "server/serve.hpp"

namespace warpglass {
namespace {

using namespace std::chrono_literals;

constexpr int kDevices = 8;
constexpr std::size_t kSeries = 22;
constexpr Duration kPeriod = 1ms;

class Nowhere final : public Sink {
 public:
  Catalog& catalog() override { return catalog_; }
  void add(const Span&) override {}
  void add(const Event&) override {}
  void add(const Allocation&) override {}
  void add(const Sample&) override {}

 private:
  Catalog catalog_;
};

// Steps as the recorder does.
class MadeUpCounters {
 public:
  explicit MadeUpCounters(LiveOutlet& outlet) : tap_(nowhere_, &outlet) {
    Catalog& catalog = tap_.catalog();
    const HostId host = catalog.hosts.add({"bench"});
    for (int index = 0; index < kDevices; ++index) {
      const DeviceId device = catalog.devices.add({host, index, fmt::format("GPU-{}", index), "", "Made-up GPU"});
      const SourceId source = catalog.sources.add({SourceKind::counters, "counters", {}, device, "made up at 1000 Hz"});
      Sample& sample = samples_.emplace_back(Sample{.duration = kPeriod, .source = source});
      for (const Sensor sensor : chosen_sensors())
        sample.values.push_back({catalog.series_named(source, info_of(sensor).name)});
    }
  }

  void run(const std::stop_token& stop) {
    for (Time next = now(); !stop.stop_requested(); std::this_thread::sleep_for(kLiveInterval)) {
      for (const Time time = now(); next + kPeriod <= time; next += kPeriod) add_samples(next);
      const Time start = now();
      tap_.publish();
      longest_delivery = std::max(longest_delivery.load(), now() - start);
    }
  }

  std::atomic<Duration> longest_delivery;

 private:
  // Those that the dashboard shows first, and then other percentages.
  static std::vector<Sensor> chosen_sensors() {
    std::vector<Sensor> sensors{Sensor::busy, Sensor::temperature, Sensor::power};
    for (std::size_t index = index_of(Sensor::sm_active), left = kSensors.size(); left > 0; --left) {
      const SensorInfo& info = kSensors[index++ % kSensors.size()];
      if (info.unit == info_of(Sensor::busy).unit && info.sensor != Sensor::busy) sensors.push_back(info.sensor);
    }
    for (const SensorInfo& info : kSensors) {
      if (info.kind == SeriesKind::amount) sensors.push_back(info.sensor);
    }
    sensors.resize(kSeries);
    return sensors;
  }

  void add_samples(Time start) {
    for (Sample& sample : samples_) {
      sample.start = start;
      for (SeriesValue& value : sample.values) {
        const auto phase = static_cast<double>(index_of(value.series));
        const double wave = std::sin(seconds(start.time_since_epoch()) * (2 + std::fmod(phase, 7)) + phase);
        value.value = std::round(500 + 350 * wave + noise_(random_)) / 10;
      }
      tap_.add(sample);
    }
  }

  Nowhere nowhere_;
  LiveTap tap_;
  std::vector<Sample> samples_;
  std::minstd_rand random_;
  std::uniform_real_distribution<double> noise_{-80, 80};
};

struct Seen {
  std::int64_t frames = 0;
  std::int64_t bytes = 0;
  std::int64_t lost_frames = 0;
  std::int64_t samples = 0;
  std::int64_t lost_samples = 0;
  bool was_told_coarse = false;
  std::vector<float> delays_ms;
};

// One that decodes checks every sample. The others stand for browsers on other machines, and only follow the sequence.
void watch(net::WebSocketClient& client, Time origin, Time until, bool decodes, Seen& seen) {
  std::optional<std::int64_t> sequence;
  std::map<std::uint64_t, double> next_start;
  while (now() < until) {
    const auto message = client.receive(until - now());
    if (!message) throw std::runtime_error(message.error().message);
    if (!*message) continue;
    const auto got = feed::test::decode((*message)->bytes, (*message)->is_binary, decodes);
    const auto held = static_cast<double>((now() - origin).count());
    seen.was_told_coarse |= got.type() == "pace";
    if (got.type() != "rows") continue;
    ++seen.frames;
    seen.bytes += std::ssize((*message)->bytes);
    seen.lost_frames += got.number("sequence") - 1 - sequence.value_or(got.number("sequence") - 1);
    sequence = got.number("sequence");
    for (const feed::test::Block& block : got.blocks) {
      for (const double start : block.columns.at(0)) {
        double& expected = next_start.try_emplace(block.key, start).first->second;
        seen.lost_samples += start == expected && block.columns.size() == kSeries + 2 ? 0 : 1;
        expected = start + kPeriod.count();
        ++seen.samples;
        if (block.key == 1) seen.delays_ms.push_back(static_cast<float>((held - expected) / 1e6));
      }
    }
  }
}

void measure(const Site& site, Time origin, Duration length, std::size_t viewers, const MadeUpCounters& counters) {
  net::Url url = *net::parse_url(site.addresses().full);
  url.target = "/ws?token=" + site.access().token;
  std::vector<net::WebSocketClient> clients;
  for (std::size_t count = 0; count < viewers; ++count)
    clients.push_back(std::move(*net::WebSocketClient::connect(url)));
  std::vector<Seen> seen(viewers);
  const Time until = now() + length;
  const std::size_t reading = viewers > 1 ? viewers - 1 : 1;
  {
    std::vector<std::jthread> threads;
    for (std::size_t at = 0; at < viewers; ++at) {
      static_cast<void>(clients[at].send(R"({"type":"subscribe","channels":["telemetry"]})"));
      if (at < reading) threads.emplace_back([&, at] { watch(clients[at], origin, until, at == 0, seen[at]); });
    }
  }
  if (reading < viewers) watch(clients.back(), origin, now() + 2s, false, seen.back());

  std::vector<float>& delays = seen.front().delays_ms;
  std::sort(delays.begin(), delays.end());
  std::int64_t lost = seen.front().lost_samples;
  for (std::size_t at = 0; at < reading; ++at) lost += seen[at].lost_frames;
  fmt::print(R"({{"p50_ms": {}, "p99_ms": {}, "max_ms": {}, "frames_per_second": {}, "bytes_per_value": {}, )"
             R"("samples": {}, "lost": {}, "stalled_was_told": {}, "longest_delivery_us": {}}})"
             "\n",
             delays.at(delays.size() / 2), delays.at(delays.size() * 99 / 100), delays.back(),
             static_cast<double>(seen.front().frames) / seconds(length),
             static_cast<double>(seen.front().bytes) / static_cast<double>(seen.front().samples * kSeries),
             seen.front().samples, lost, seen.back().was_told_coarse, counters.longest_delivery.load() / 1us);
}

int run(const std::vector<std::string>& words) {
  const SignalInbox signals;
  auto listening = Site::listen({});
  if (!listening) return 1;
  feed::Feed live{{feed::Mode::run, "made-up counters", {"made-up counters"}, listening->access().read_only_token}};
  Site site = std::move(*listening);
  site.serve({{opener_of(live)}});
  MadeUpCounters counters{live.outlet()};
  const std::jthread recorder{[&](const std::stop_token& stop) { counters.run(stop); }};
  if (words.size() == 2) {
    measure(site, live.origin(), Duration{parse_scaled(words[0], 9).value()}, parse_integer(words[1]).value(),
            counters);
    return 0;
  }
  fmt::print("{}\n", site.addresses().full);
  std::fflush(stdout);
  while (!is_ended_within(signals, 1h)) continue;
  return 0;
}

}  // namespace
}  // namespace warpglass

int main(int count, char** words) { return warpglass::run({words + 1, words + count}); }
