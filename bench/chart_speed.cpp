// Times the chart engine, and prints one JSON object.
//   chart_speed cpu                  one core
//   chart_speed gpu [CHARTS POINTS]  a batch and a resident series, each beside one core

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <random>
#include <thread>

#include "base/json_writer.hpp"
#include "base/parallel.hpp"
#include "chart/batch.hpp"
#include "chart/live_renderer.hpp"
#include "chart/resident_series.hpp"
#include "support/allocation_count.hpp"

namespace warpglass::chart {
namespace {

constexpr Duration kFramePeriod = std::chrono::nanoseconds{16'666'667};

template <class T>
T need(Result<T> result) {
  if (result) return std::move(*result);
  fmt::print(stderr, "{}\n", result.error().message);
  std::exit(1);
}

// A fixed loop that touches no memory and fills the core. It slows down when the core's other hardware thread is busy,
// which a virtual machine cannot see otherwise.
double reference_seconds() {
  const Time start = now();
  std::array<std::uint64_t, 8> sums{};
  for (std::uint64_t step = 0; step < 8000; ++step) {
#pragma GCC unroll 8
    for (std::uint64_t& sum : sums) asm volatile("" : "+r"(sum += step));
  }
  return seconds(now() - start);
}

class Timings {
 public:
  template <class Work>
  Timings(int count, Duration period, Work work) {
    milliseconds_.reserve(count);
    work(0);
    const auto origin = std::chrono::steady_clock::now();
    for (int index = 1; index <= count; ++index) {
      if (period.count() > 0) std::this_thread::sleep_until(origin + index * period);
      const Time start = now();
      work(index);
      milliseconds_.push_back(seconds(now() - start) * 1e3);
    }
    std::ranges::sort(milliseconds_);
  }

  double median() const { return milliseconds_[milliseconds_.size() / 2]; }
  double p99() const { return milliseconds_[milliseconds_.size() * 99 / 100]; }

 private:
  std::vector<double> milliseconds_;
};

std::vector<Candle> walking_candles(unsigned seed) {
  std::mt19937 random{seed};
  std::normal_distribution<double> normal;
  const auto cents = [](double price) { return std::round(price * 100) / 100; };
  std::vector<Candle> candles;
  double open = 67'000;
  for (std::int64_t minute = 0; minute < 200; ++minute) {
    const double close = cents(open + 40 * normal(random));
    candles.push_back(
        {(28'500'000 + minute) * 60'000'000'000, open, cents(std::max(open, close) + 20 * std::abs(normal(random))),
         cents(std::min(open, close) - 20 * std::abs(normal(random))), close, 20 * std::exp(0.6 * normal(random))});
    open = close;
  }
  return candles;
}

Chart candle_chart(std::span<const Candle> candles) {
  return {.title = "BTC-USD", .subtitle = "1m", .content = Candles{candles, {Indicator{}}}};
}

// A slow wave under noise of a tenth of its height.
std::vector<double> noisy_wave(std::size_t count, unsigned seed) {
  std::minstd_rand random{seed};
  std::vector<double> values(count);
  for (std::size_t at = 0; at < count; ++at) {
    const double noise = static_cast<double>(random()) / std::minstd_rand::max() - 0.5;
    values[at] =
        15.0 * seed + 20 * std::sin(seed + 9.0 * static_cast<double>(at) / static_cast<double>(count)) + 8 * noise;
  }
  return values;
}

Chart line_chart(std::vector<Series> series) {
  return {.title = "Power", .content = Plot{{Scale::elapsed}, {.unit = "W"}, std::move(series)}};
}

// The median of the frames that had the core to themselves, and of the others, as the reference loop beside each tells.
void time_by_sharing(JsonWriter& json, FunctionRef<void(int)> frame) {
  constexpr double kSharedSlowdown = 1.1;
  std::vector<std::pair<double, double>> times;
  for (int index = 0; index < 6000; ++index) {
    const double before = reference_seconds();
    const Time start = now();
    frame(index);
    const double took = seconds(now() - start) * 1e3;
    times.emplace_back(std::max(before, reference_seconds()), took);
  }
  const double fastest = std::ranges::min(times).first;
  std::array<std::vector<double>, 2> frames;
  for (const auto& [reference, took] : times) frames[reference > kSharedSlowdown * fastest ? 1 : 0].push_back(took);
  for (std::vector<double>& some : frames) std::ranges::sort(some);
  json.field("alone_ms", frames[0][frames[0].size() / 2]);
  json.field("shared_ms", frames[1].empty() ? 0 : frames[1][frames[1].size() / 2]);
  json.field("shared_share", static_cast<double>(frames[1].size()) / static_cast<double>(times.size()));
}

void time_candles(JsonWriter& json) {
  std::vector<Candle> candles = walking_candles(1);
  const Chart chart = candle_chart(candles);
  const Time start = now();
  Renderer renderer;
  const std::string first{need(renderer.render(chart)).bytes};
  json.field("first_frame_ms", seconds(now() - start) * 1e3);
  json.field("webp_bytes", first.size());

  const Candle last = candles.back();
  const auto tick = [&](int index) { return last.low + std::round((last.high - last.low) * (index % 97)) / 100; };
  const auto frame = [&](Format format) {
    return [&, format](int index) {
      candles.back().close = tick(index);
      need(renderer.render(chart, {.format = format}));
    };
  };
  json.field("loop_ms", Timings{3000, {}, frame(Format::webp)}.median());
  time_by_sharing(json, frame(Format::webp));
  const std::int64_t before = test::allocations;
  for (int index = 0; index < 1000; ++index) frame(Format::webp)(index);
  json.field("allocations", test::allocations - before);
  const Timings paced{300, kFramePeriod, frame(Format::webp)};
  json.field("paced_ms", paced.median());
  json.field("paced_p99_ms", paced.p99());
  json.field("png_ms", Timings{500, {}, frame(Format::png)}.median());
  json.field("png_bytes", need(renderer.render(chart, {.format = Format::png})).bytes.size());
}

void time_lines(JsonWriter& json) {
  Renderer renderer;
  std::vector<std::vector<double>> waves;
  std::vector<Series> lines;
  for (unsigned line = 1; line <= 4; ++line) {
    waves.push_back(noisy_wave(1400, line));
    lines.push_back({.name = fmt::format("GPU {}", line - 1), .y = waves.back()});
  }
  const Chart noisy = line_chart(lines);
  json.field("lines_ms", Timings{500, {}, [&](int) { need(renderer.render(noisy)); }}.median());
  json.field("lines_bytes", need(renderer.render(noisy)).bytes.size());

  const std::vector<double> values = noisy_wave(10'000'000, 1);
  std::vector<double> times(values.size());
  for (std::size_t at = 0; at < times.size(); ++at)
    times[at] = 0.001 * static_cast<double>(at) + 1e-6 * (values[at] + 50);
  const Chart even = line_chart({{.y = values, .x_step = 0.001}});
  const Chart uneven = line_chart({{.x = times, .y = values}});
  json.field("ten_million_ms", Timings{15, {}, [&](int) { need(renderer.render(even)); }}.median());
  json.field("ten_million_timed_ms", Timings{15, {}, [&](int) { need(renderer.render(uneven)); }}.median());
}

void time_batch(JsonWriter& json, std::size_t count) {
  std::vector<std::vector<Candle>> markets;
  std::vector<Chart> charts;
  for (unsigned seed = 1; seed <= count; ++seed)
    charts.push_back(candle_chart(markets.emplace_back(walking_candles(seed))));
  const auto timed = [&](const char* name, gpu::Choice device, std::size_t cores) {
    BatchRenderer renderer{device, cores};
    Batch batch;
    json.field(name, Timings{5, {}, [&](int) { batch = need(renderer.render(charts)); }}.median());
    std::vector<std::string> files;
    for (auto& picture : batch.pictures) files.push_back(need(std::move(picture)));
    return files;
  };
  const std::vector<std::string> files = timed("one_core_ms", gpu::Choice::cpu, 1);
  timed("all_cores_ms", gpu::Choice::cpu, 0);
  json.field("batch_same", timed("batch_ms", gpu::Choice::cuda, 0) == files);
  json.field("cores", worker_count(count));
  json.field("auto", need(BatchRenderer{}.render(charts)).placement.why);
}

// The floors are from the time that the device takes to copy its own memory, which reads and writes each byte.
void time_resident(JsonWriter& json, std::size_t count) {
  const gpu::Device& device = need(gpu::devices()).front();
  const std::vector<double> values = noisy_wave(count, 1);
  const ResidentSeries resident = need(ResidentSeries::upload(device, values));
  Renderer renderer;
  const Chart on_host = line_chart({{.y = values}});
  const Chart on_device = line_chart({{.resident = &resident}});
  json.field("host_points_ms", Timings{3, {}, [&](int) { need(renderer.render(on_host)); }}.median());
  json.field("resident_ms", Timings{21, {}, [&](int) { need(renderer.render(on_device)); }}.median());
  const std::string expected{need(renderer.render(on_host)).bytes};
  json.field("resident_same", need(renderer.render(on_device)).bytes == expected);

  gpu::Stream stream = need(device.stream());
  const std::size_t bytes = count * sizeof(double);
  char* memory = need(stream.scratch<char>(2 * bytes));
  stream.fill(memory, 1, 2 * bytes);
  const Duration copy = need(stream.time([&] { stream.copy(memory, memory + bytes, bytes); }));
  json.field("memory_bytes_per_second", 2 * static_cast<double>(bytes) / std::max(seconds(copy), 1e-9));
}

}  // namespace
}  // namespace warpglass::chart

int main(int count, char** words) {
  using namespace warpglass::chart;
  const std::string_view mode = count > 1 ? words[1] : "cpu";
  std::string text;
  warpglass::JsonWriter json{text};
  json.object([&] {
    if (mode == "gpu") {
      time_batch(json, count > 3 ? std::stoul(words[2]) : 1000);
      time_resident(json, count > 3 ? std::stoul(words[3]) : 100'000'000);
    } else {
      time_candles(json);
      time_lines(json);
    }
  });
  fmt::print("{}\n", text);
}
