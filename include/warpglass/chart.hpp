#pragma once

// Charts. chart.h describes each option; here too, zero or empty is its default. A picture is the bytes of a whole WebP
// or PNG file.

#include <array>
#include <chrono>
#include <cstdint>
#include <limits>
#include <vector>

#include "warpglass/chart.h"
#include "warpglass/error.hpp"
#include "warpglass/view.hpp"

namespace warpglass {
inline namespace v1 {
namespace chart {

using Candle = warpglass_candle;

struct Axis {
  std::string label{};
  std::string unit{};
  std::string scale{};  // "linear", "log", "bytes", "elapsed" or "time"
};

struct Options {
  std::string title{};
  std::string subtitle{};
  int width = 0;
  int height = 0;
  double ratio = 0;
  std::string theme{};   // "dark" or "light"
  std::string format{};  // "webp" or "png"

  // Of candles.
  std::string indicators{};
  double last = 0;
  bool hides_volume = false;
  bool is_numbered = false;
  std::chrono::seconds utc_offset{};

  // Of plots and heat maps. Candles take a y.scale of "log" too.
  Axis x{};
  Axis y{};

  warpglass_chart_options native() const {
    using detail::or_null;
    auto options = detail::default_options<warpglass_chart_options>();
    options.width = width;
    options.height = height;
    options.ratio = ratio;
    options.theme = or_null(theme);
    options.format = or_null(format);
    options.title = or_null(title);
    options.subtitle = or_null(subtitle);
    options.indicators = or_null(indicators);
    options.last = last;
    options.hides_volume = hides_volume ? 1 : 0;
    options.is_numbered = is_numbered ? 1 : 0;
    options.utc_offset_s = static_cast<std::int32_t>(utc_offset.count());
    options.x_scale = or_null(x.scale);
    options.x_label = or_null(x.label);
    options.x_unit = or_null(x.unit);
    options.y_scale = or_null(y.scale);
    options.y_label = or_null(y.label);
    options.y_unit = or_null(y.unit);
    return options;
  }
};

// Oldest first.
inline std::string candles(View<Candle> all, const Options& options = {}) {
  const auto wanted = options.native();
  return detail::bytes_from(
      [&](auto* picture) { return warpglass_chart_candles(all.data(), all.size(), &wanted, picture); });
}

struct CandleList {
  View<Candle> candles;
  std::string title{};
};

// On every core, or on a GPU. `device` is "auto", "cpu" or "cuda".
inline std::vector<std::string> batch(const std::vector<CandleList>& lists, const Options& options = {},
                                      const std::string& device = "auto") {
  std::vector<warpglass_candle_list> given;
  given.reserve(lists.size());
  for (const CandleList& list : lists)
    given.push_back({list.candles.data(), list.candles.size(), detail::or_null(list.title)});
  const auto wanted = options.native();
  std::vector<warpglass_buffer> buffers(lists.size());
  std::vector<detail::Owned<warpglass_buffer, warpglass_buffer_free>> owners;
  owners.reserve(buffers.size());
  for (warpglass_buffer& buffer : buffers) owners.emplace_back(&buffer);
  detail::check(warpglass_chart_batch(given.data(), given.size(), &wanted, device.c_str(), buffers.data()));
  std::vector<std::string> pictures;
  pictures.reserve(buffers.size());
  for (warpglass_buffer& buffer : buffers) pictures.push_back(detail::take(buffer));
  return pictures;
}

struct Series {
  std::string name;
  View<double> y;
  View<double> x{};    // empty for 0, 1, 2...
  std::string mark{};  // "line", "area" or "points"
};

inline std::string plot(const std::vector<Series>& series, const Options& options = {}) {
  std::vector<warpglass_series> given;
  given.reserve(series.size());
  for (const Series& each : series) {
    if (!each.x.empty() && each.x.size() != each.y.size())
      throw Error(WARPGLASS_BAD_INPUT, "x and y of the series '" + each.name + "' differ in length");
    given.push_back({each.name.c_str(), detail::or_null(each.mark), each.x.empty() ? nullptr : each.x.data(),
                     each.y.data(), each.y.size()});
  }
  const auto wanted = options.native();
  return detail::bytes_from(
      [&](auto* picture) { return warpglass_chart_plot(given.data(), given.size(), &wanted, picture); });
}

struct HeatMap {
  View<float> values;  // row after row, from the bottom
  std::size_t columns = 0;
  std::optional<std::array<double, 4>> extent{};  // left, right, bottom and top
  std::string unit{};
};

inline std::string heat_map(const HeatMap& map, const Options& options = {}) {
  if (map.columns == 0 || map.values.size() % map.columns != 0)
    throw Error(WARPGLASS_BAD_INPUT, "the values of a heat map must be whole rows of its columns");
  const auto wanted = options.native();
  return detail::bytes_from([&](auto* picture) {
    return warpglass_chart_heat_map(map.values.data(), map.values.size() / map.columns, map.columns,
                                    map.extent ? map.extent->data() : nullptr, map.unit.c_str(), &wanted, picture);
  });
}

// Candles that trades keep up to date. Any thread may change it, and none waits for a frame.
class LiveChart {
 public:
  // With no interval, a candle is as long as those that it is given.
  explicit LiveChart(const Options& options = {}, std::chrono::nanoseconds interval = {}) {
    const auto wanted = options.native();
    warpglass_live_chart* chart = nullptr;
    detail::check(warpglass_live_chart_create(&wanted, interval.count(), &chart));
    chart_.reset(chart);
  }

  void set_candles(View<Candle> all) {
    detail::check(warpglass_live_chart_set_candles(chart_.get(), all.data(), all.size()));
  }
  // A trade goes into the candle that holds its time, or starts one. Without a time, it goes into the last.
  void update_price(double price, std::optional<std::int64_t> time_ns = {}, std::optional<double> volume = {}) {
    detail::check(warpglass_live_chart_update_price(chart_.get(), price, time_ns ? &*time_ns : nullptr,
                                                    volume.value_or(std::numeric_limits<double>::quiet_NaN())));
  }
  void set_title(const std::string& title, const std::string& subtitle = "") {
    detail::check(warpglass_live_chart_set_title(chart_.get(), title.c_str(), subtitle.c_str()));
  }
  // Puts a warning on the chart. An empty one takes it off.
  void set_stale(const std::string& why) { detail::check(warpglass_live_chart_set_stale(chart_.get(), why.c_str())); }

  std::string picture() const {
    return detail::bytes_from([&](auto* buffer) { return warpglass_live_chart_picture(chart_.get(), buffer); });
  }
  const warpglass_live_chart* handle() const { return chart_.get(); }

 private:
  detail::Owned<warpglass_live_chart, warpglass_live_chart_free> chart_;
};

struct ServerOptions {
  std::string address{};        // "127.0.0.1"
  int port = 0;                 // a free one
  std::string allowed_hosts{};  // with commas between
};

// Serves live charts to browsers until it is destroyed.
class Server {
 public:
  explicit Server(const ServerOptions& options = {}) {
    auto wanted = detail::default_options<warpglass_chart_server_options>();
    wanted.address = detail::or_null(options.address);
    wanted.port = options.port;
    wanted.allowed_hosts = detail::or_null(options.allowed_hosts);
    warpglass_chart_server* server = nullptr;
    detail::check(warpglass_chart_server_start(&wanted, &server));
    server_.reset(server);
  }

  // "http://127.0.0.1:PORT/?token=TOKEN".
  std::string address() const {
    return detail::bytes_from([&](auto* buffer) { return warpglass_chart_server_address(server_.get(), buffer); });
  }
  // Under /NAME/, until it is removed, even if the LiveChart ends sooner.
  void show(const std::string& name, const LiveChart& chart) {
    detail::check(warpglass_chart_server_set(server_.get(), name.c_str(), chart.handle()));
  }
  void remove(const std::string& name) {
    detail::check(warpglass_chart_server_set(server_.get(), name.c_str(), nullptr));
  }

 private:
  detail::Owned<warpglass_chart_server, warpglass_chart_server_stop> server_;
};

}  // namespace chart
}  // namespace v1
}  // namespace warpglass
