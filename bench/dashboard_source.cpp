// Serves made-up counters of 8 devices, 22 series each at 1 kHz, through the product's own tap, hub and server.
//   dashboard_source                    prints its address, and runs until a signal
//   dashboard_source SECONDS VIEWERS    also watches it, and prints what the viewers saw as JSON. Of several, one
//   stalls

#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/socket.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "base/decimal.hpp"
#include "base/files.hpp"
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
      tap_.publish();
    }
  }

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

constexpr std::string_view kSubscription = R"({"type":"subscribe","channels":["telemetry"]})";

// Counts the batches that were left out.
struct Sequence {
  std::optional<std::int64_t> last;
  std::int64_t frames = 0;
  std::int64_t lost = 0;

  void add(const feed::test::Received& got) {
    if (got.type() != "rows") return;
    const std::int64_t number = got.number("sequence");
    lost += number - 1 - last.value_or(number - 1);
    last = number;
    ++frames;
  }
};

// Stands for a browser on another machine, at little cost to this one: it never waits, and reads only headers.
class Bystander {
 public:
  explicit Bystander(const net::Url& url) : socket_(::socket(AF_INET, SOCK_STREAM, 0)) {
    const sockaddr_in address{AF_INET, htons(url.port), {htonl(INADDR_LOOPBACK)}};
    if (connect(socket_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
      throw std::runtime_error("cannot connect");
    send(
        fmt::format("GET {} HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: upgrade\r\n"
                    "Sec-WebSocket-Key: {}==\r\nSec-WebSocket-Version: 13\r\n\r\n",
                    url.target, std::string(22, 'A')));
    for (std::string head; !head.ends_with("\r\n\r\n");) {
      head += ' ';
      if (recv(socket_.get(), &head.back(), 1, 0) != 1) throw std::runtime_error("no handshake");
    }
    send(std::string{'\x81', static_cast<char>(128 + kSubscription.size()), 0, 0, 0, 0} + std::string(kSubscription));
  }

  void take_what_has_come() {
    static std::array<char, 1 << 18> block;
    const ssize_t size = recv(socket_.get(), block.data(), block.size(), MSG_DONTWAIT);
    unread_.append(block.data(), std::max<ssize_t>(size, 0));
    while (take_frame()) continue;
  }

  Sequence sequence;
  bool was_told_coarse = false;

 private:
  void send(std::string_view bytes) const {
    if (!write_all(socket_.get(), bytes)) throw std::runtime_error("cannot send");
  }

  bool take_frame() {
    constexpr std::size_t kLongestHead = 10;
    if (unread_.size() < kLongestHead) return false;
    const auto byte = [&](std::size_t at) { return static_cast<std::uint8_t>(unread_[at]); };
    const std::size_t head = byte(1) < 126 ? 2 : byte(1) == 126 ? 4 : kLongestHead;
    std::size_t size = head == 2 ? byte(1) : 0;
    for (std::size_t at = 2; at < head; ++at) size = size << 8 | byte(at);
    if (unread_.size() < head + size) return false;
    if (const int opcode = byte(0) & 15; opcode == 1 || opcode == 2) {
      const auto got = feed::test::decode(std::string_view{unread_}.substr(head, size), opcode == 2, false);
      was_told_coarse |= got.type() == "pace";
      sequence.add(got);
    }
    unread_.erase(0, head + size);
    return true;
  }

  FileDescriptor socket_;
  std::string unread_;
};

// What a viewer that decodes every sample saw.
struct Seen {
  Sequence sequence;
  std::int64_t bytes = 0;
  std::int64_t samples = 0;
  std::int64_t lost_samples = 0;
  std::vector<float> delays_ms;
};

Seen watch(const net::Url& url, Time origin, Duration length) {
  net::WebSocketClient client = std::move(*net::WebSocketClient::connect(url));
  static_cast<void>(client.send(kSubscription));
  Seen seen;
  std::map<std::uint64_t, double> next_start;
  for (const Time until = now() + length; now() < until;) {
    const auto message = client.receive(until - now());
    if (!message) throw std::runtime_error(message.error().message);
    if (!*message) continue;
    const auto got = feed::test::decode((*message)->bytes, (*message)->is_binary);
    const auto held = static_cast<double>((now() - origin).count());
    seen.sequence.add(got);
    if (got.type() == "rows") seen.bytes += std::ssize((*message)->bytes);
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
  return seen;
}

// The viewer that is timed joins last, and so is served last.
void measure(const Site& site, Time origin, Duration length, std::int64_t viewers) {
  net::Url url = *net::parse_url(site.addresses().full);
  url.target = "/ws?token=" + site.access().token;
  std::optional<Bystander> stalled;
  std::vector<Bystander> crowd;
  if (viewers > 1) stalled.emplace(url);
  while (std::ssize(crowd) + 2 < viewers) crowd.emplace_back(url);
  std::jthread reading{[&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(16ms)) {
      for (Bystander& each : crowd) each.take_what_has_come();
    }
  }};
  Seen seen = watch(url, origin, length);
  reading = {};
  for (const Time until = now() + 1s; stalled && now() < until; std::this_thread::sleep_for(1ms))
    stalled->take_what_has_come();

  std::vector<float>& delays = seen.delays_ms;
  std::sort(delays.begin(), delays.end());
  std::int64_t lost = seen.lost_samples + seen.sequence.lost;
  std::int64_t frames = seen.sequence.frames;
  for (const Bystander& each : crowd) {
    lost += each.sequence.lost;
    frames = std::min(frames, each.sequence.frames);
  }
  fmt::print(R"({{"p50_ms": {}, "p99_ms": {}, "max_ms": {}, "frames_per_second": {}, "bytes_per_value": {}, )"
             R"("samples": {}, "lost": {}, "stalled_was_told": {}}})"
             "\n",
             delays.at(delays.size() / 2), delays.at(delays.size() * 99 / 100), delays.back(),
             static_cast<double>(frames) / seconds(length),
             static_cast<double>(seen.bytes) / static_cast<double>(seen.samples * kSeries), seen.samples, lost,
             stalled && stalled->was_told_coarse);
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
    measure(site, live.origin(), Duration{parse_scaled(words[0], 9).value()}, parse_integer(words[1]).value());
    return 0;
  }
  fmt::print("{}\n", site.addresses().full);
  std::fflush(stdout);
  while (!is_ended_within(signals, 1h)) continue;
  return 0;
}

}  // namespace
}  // namespace warpglass

int main(int count, char** words) try {
  return warpglass::run({words + 1, words + count});
} catch (const std::exception& exception) {
  std::fprintf(stderr, "%s\n", exception.what());
  return 1;
}
