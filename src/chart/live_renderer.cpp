#include "chart/live_renderer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "chart/candle_list.hpp"

namespace warpglass::chart {
namespace {

using PaceClock = std::chrono::steady_clock;

constexpr std::size_t kTimesKept = 1024;
constexpr double kSlowestRate = 0.01;

// Frames that nobody holds any longer are filled again.
class FramePool {
 public:
  FramePool() {
    for (auto& frame : frames_) frame = std::make_shared<LiveFrame>();
  }

  std::shared_ptr<LiveFrame> take() {
    const auto free = std::ranges::find_if(frames_, [](const auto& frame) { return frame.use_count() == 1; });
    if (free == frames_.end()) return std::make_shared<LiveFrame>();
    std::atomic_thread_fence(std::memory_order_acquire);  // its last reader has finished
    return *free;
  }

 private:
  std::array<std::shared_ptr<LiveFrame>, 6> frames_;
};

}  // namespace

// Commands edit `wanted` and `candles` under the lock, which is all the queue that merging needs. The thread copies
// what has changed, and draws from its copy with the lock released.
struct LiveRenderer::Parts {
  struct Picture {
    Chart chart;
    Options options;
  };

  explicit Parts(LiveSettings settings)
      : on_frame(std::move(settings.on_frame)),
        period(std::chrono::duration_cast<Duration>(std::chrono::duration<double>{1 / settings.frames_per_second})),
        wanted{{settings.title, settings.subtitle,
                Candles{{}, settings.indicators, settings.volume, settings.utc_offset, settings.numbered, settings.log},
                settings.view},
               settings.options},
        candles(settings.interval, settings.most_candles) {}

  template <class Edit>
  void command(Edit edit) {
    static_cast<void>(try_command([&] {
      edit();
      return Status{};
    }));
  }

  template <class Edit>
  Status try_command(Edit edit) {
    std::unique_lock lock{mutex};
    if (const auto outcome = edit(); !outcome) return outcome.error();
    if (const auto dropped = static_cast<double>(candles.take_dropped()); wanted.chart.view.x) {
      wanted.chart.view.x = Range{wanted.chart.view.x->low - dropped, wanted.chart.view.x->high - dropped};
    }
    const bool first_of_burst = statistics.commands++ == commands_taken;
    lock.unlock();
    if (first_of_burst) commanded.notify_one();
    return {};
  }

  void draw(std::unique_lock<std::mutex>& lock) {
    commands_taken = statistics.commands;
    drawn = wanted;
    candles.refresh(drawn_candles);
    std::get<Candles>(drawn.chart.content).candles = drawn_candles;
    lock.unlock();

    const Time start = now();
    const Result<Frame> frame = renderer.render(drawn.chart, drawn.options);
    const Duration took = now() - start;
    // Only this thread writes `latest`.
    const bool changed = frame && (!latest || latest->bytes != frame->bytes || latest->options != drawn.options);
    const std::shared_ptr<const LiveFrame> published = changed ? kept(*frame) : nullptr;

    lock.lock();
    times[(statistics.frames + statistics.unchanged) % kTimesKept] = took;
    ++(changed ? statistics.frames : statistics.unchanged);
    if (changed) latest = published;
    lock.unlock();
    if (changed && on_frame) on_frame(published);
    lock.lock();
    commands_drawn = commands_taken;
    finished.notify_all();
  }

  std::shared_ptr<const LiveFrame> kept(const Frame& frame) {
    std::shared_ptr<LiveFrame> copy = pool.take();
    if (copy->bytes.capacity() < frame.bytes.size()) copy->bytes.reserve(2 * frame.bytes.size());
    copy->bytes = frame.bytes;
    copy->number = latest ? latest->number + 1 : 1;
    copy->options = drawn.options;
    copy->geometry = frame.geometry;
    copy->candles = drawn_candles.size();
    copy->commands = commands_taken;
    return copy;
  }

  void keep_drawing() {
    std::unique_lock lock{mutex};
    for (PaceClock::time_point due{};;) {
      commanded.wait(lock, [&] { return stopping || statistics.commands != commands_taken; });
      if (PaceClock::now() < due) commanded.wait_until(lock, due, [&] { return stopping; });
      if (stopping) return;
      // Half a period of slack, so that commands which come at the frame rate, with jitter, never wait.
      due = std::max(due, PaceClock::now() - period / 2) + period;
      draw(lock);
    }
  }

  const std::function<void(const std::shared_ptr<const LiveFrame>&)> on_frame;
  const Duration period;

  std::mutex mutex;
  std::condition_variable commanded;
  std::condition_variable finished;
  Picture wanted;
  CandleList candles;
  std::shared_ptr<const LiveFrame> latest;
  LiveStatistics statistics;
  std::array<Duration, kTimesKept> times{};
  std::uint64_t commands_taken = 0;
  std::uint64_t commands_drawn = 0;
  bool stopping = false;

  // The thread's own.
  Picture drawn;
  std::vector<Candle> drawn_candles;
  Renderer renderer;
  FramePool pool;
  std::thread thread;
};

Result<std::unique_ptr<LiveRenderer>> LiveRenderer::start(LiveSettings settings) {
  for (const Status& status : {check(settings.options.size), check(settings.view), check(settings.indicators)}) {
    if (!status) return status.error();
  }
  if (!(settings.frames_per_second >= kSlowestRate)) {
    return Error{fmt::format("a live chart cannot run at {} frames a second", settings.frames_per_second)};
  }
  if (settings.most_candles == 0) return Error{"a live chart must keep at least one candle"};
  if (settings.interval.count() < 0 || settings.interval.count() > kMaxNanoseconds) {
    return Error{"a candle's interval must be from 0 to 95 years"};
  }
  auto parts = std::make_unique<Parts>(std::move(settings));
  std::unique_lock lock{parts->mutex};
  parts->draw(lock);
  lock.unlock();
  parts->thread = std::thread{&Parts::keep_drawing, parts.get()};
  return std::unique_ptr<LiveRenderer>{new LiveRenderer{std::move(parts)}};
}

LiveRenderer::LiveRenderer(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

LiveRenderer::~LiveRenderer() {
  std::unique_lock lock{parts_->mutex};
  parts_->stopping = true;
  lock.unlock();
  parts_->commanded.notify_one();
  parts_->thread.join();
}

Status LiveRenderer::set_candles(std::vector<Candle> candles) {
  return parts_->try_command([&] { return parts_->candles.set(std::move(candles)); });
}

void LiveRenderer::update_candle(const Candle& candle) {
  parts_->command([&] { parts_->candles.put(candle); });
}

Status LiveRenderer::update_price(double price, std::optional<WallTime> time, double volume) {
  return parts_->try_command([&] { return parts_->candles.add_trade(price, time, volume); });
}

Status LiveRenderer::resize(Size size) {
  Status status = check(size);
  if (status) parts_->command([&] { parts_->wanted.options.size = size; });
  return status;
}

Status LiveRenderer::set_view(const View& view) {
  Status status = check(view);
  if (status) parts_->command([&] { parts_->wanted.chart.view = view; });
  return status;
}

Status LiveRenderer::set_indicators(std::vector<Indicator> indicators) {
  Status status = check(indicators);
  if (status) parts_->command([&] { std::get<Candles>(parts_->wanted.chart.content).indicators.swap(indicators); });
  return status;
}

void LiveRenderer::set_crosshair(std::optional<Point> point) {
  parts_->command([&] { parts_->wanted.chart.crosshair = point; });
}

void LiveRenderer::set_stale(std::string text) {
  parts_->command([&] { parts_->wanted.chart.stale.swap(text); });
}

void LiveRenderer::set_title(std::string title, std::string subtitle) {
  parts_->command([&] {
    parts_->wanted.chart.title.swap(title);
    parts_->wanted.chart.subtitle.swap(subtitle);
  });
}

void LiveRenderer::set_theme(Theme theme) {
  parts_->command([&] { parts_->wanted.options.theme = theme; });
}

std::shared_ptr<const LiveFrame> LiveRenderer::latest() const {
  const std::lock_guard lock{parts_->mutex};
  return parts_->latest;
}

std::shared_ptr<const LiveFrame> LiveRenderer::flush() const {
  std::unique_lock lock{parts_->mutex};
  const std::uint64_t given = parts_->statistics.commands;
  parts_->finished.wait(lock, [&] { return parts_->commands_drawn >= given; });
  return parts_->latest;
}

LiveStatistics LiveRenderer::statistics() const {
  std::unique_lock lock{parts_->mutex};
  LiveStatistics statistics = parts_->statistics;
  std::array<Duration, kTimesKept> all = parts_->times;
  lock.unlock();
  const auto times = std::span{all}.first(std::min<std::size_t>(kTimesKept, statistics.frames + statistics.unchanged));
  std::sort(times.begin(), times.end());
  statistics.median = times[times.size() / 2];
  statistics.p99 = times[times.size() * 99 / 100];
  statistics.longest = times.back();
  return statistics;
}

}  // namespace warpglass::chart
