#pragma once

#include <functional>
#include <memory>

#include "chart/renderer.hpp"

namespace warpglass::chart {

struct LiveFrame {
  std::uint64_t number = 0;  // from 1
  std::string bytes;
  Options options;
  Geometry geometry;
  std::size_t candles = 0;
  std::uint64_t commands = 0;  // how many had been given when it was drawn; it shows them all
};

struct LiveStatistics {
  std::uint64_t commands = 0;
  std::uint64_t frames = 0;
  std::uint64_t unchanged = 0;  // drawn, found the same as the last, and not published
  // Of drawing and encoding, over the latest 1,024 times.
  Duration median{};
  Duration p99{};
  Duration longest{};
};

struct LiveSettings {
  std::string title;
  std::string subtitle;
  std::vector<Indicator> indicators;
  bool volume = true;
  Duration utc_offset{};
  bool numbered = false;
  bool log = false;
  Options options;
  View view;
  Duration interval{};  // of a candle. When 0, the shortest step between the newest candles, or else a minute
  std::size_t most_candles = 100'000;  // the oldest beyond these are dropped, and the view stays on its candles
  double frames_per_second = 60;       // at most. A command that follows a pause is drawn at once
  // Called on the renderer's thread for each frame that differs from the last. It may give commands.
  std::function<void(const std::shared_ptr<const LiveFrame>&)> on_frame;
};

// A chart of candles that is kept drawn on a thread of its own. Any thread may call it, and no command waits for a
// frame. Commands that arrive during one are merged into the next. A refused command changes nothing.
class LiveRenderer {
 public:
  // Draws the first frame, without candles, before it returns.
  static Result<std::unique_ptr<LiveRenderer>> start(LiveSettings settings);
  ~LiveRenderer();

  // Oldest first. The view is kept.
  Status set_candles(std::vector<Candle> candles);
  // Replaces the candle of that time, or inserts it.
  void update_candle(const Candle& candle);
  // A trade. It goes into the candle that holds its time, or starts one. Without a time, into the last candle.
  Status update_price(double price, std::optional<WallTime> time = std::nullopt, double volume = kAbsent);
  Status resize(Size size);
  Status set_view(const View& view);
  Status set_indicators(std::vector<Indicator> indicators);
  void set_crosshair(std::optional<Point> point);
  void set_stale(std::string text);
  void set_title(std::string title, std::string subtitle);
  void set_theme(Theme theme);

  // Never null.
  std::shared_ptr<const LiveFrame> latest() const;
  // The latest frame, once every command given so far has been drawn. Not for `on_frame` to call.
  std::shared_ptr<const LiveFrame> flush() const;
  LiveStatistics statistics() const;

 private:
  struct Parts;
  explicit LiveRenderer(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace warpglass::chart
