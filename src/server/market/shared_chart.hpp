#pragma once

#include <mutex>

#include "chart/candle_list.hpp"
#include "chart/live_renderer.hpp"
#include "server/market/viewpoint.hpp"

namespace warpglass {

struct ChartHeading {
  std::string title;
  std::string subtitle;
};

struct SharedChartSettings {
  ChartHeading heading;
  Viewpoint viewpoint;  // where each viewer starts
  bool volume = true;
  bool log = false;
  Duration utc_offset{};
  Duration interval{};  // when 0, the shortest step between the candles
  std::size_t most_candles = 100'000;
};

// One list of candles, drawn for each of its viewers in their own size and view. Any thread may call it, and no change
// waits for a frame. With no viewers it draws nothing.
class SharedChart {
 public:
  using OnFrame = std::function<void(const std::shared_ptr<const chart::LiveFrame>&)>;

  explicit SharedChart(SharedChartSettings settings);

  Status set_candles(std::vector<PriceCandle> candles);
  void update_candle(const PriceCandle& candle);
  Status update_price(double price, std::optional<WallTime> time, double volume);
  void set_stale(const std::string& why);
  void set_heading(const ChartHeading& heading);

  SharedChartSettings settings() const;
  std::string stale() const;

  Result<std::string> picture(const Viewpoint& viewpoint) const;

  // A renderer that is kept up to date for as long as it is held. `on_frame` sees no frame without the candles.
  Result<std::shared_ptr<chart::LiveRenderer>> add_viewer(const Viewpoint& viewpoint, OnFrame on_frame);

 private:
  template <class Command>
  void tell_viewers(const Command& command);

  mutable std::mutex mutex_;
  SharedChartSettings settings_;
  chart::CandleList list_;
  std::string stale_;
  std::vector<std::weak_ptr<chart::LiveRenderer>> viewers_;
};

}  // namespace warpglass
