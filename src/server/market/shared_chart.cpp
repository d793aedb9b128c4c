#include "server/market/shared_chart.hpp"

namespace warpglass {

SharedChart::SharedChart(SharedChartSettings settings)
    : settings_(std::move(settings)), list_(settings_.interval, settings_.most_candles) {}

template <class Command>
void SharedChart::tell_viewers(const Command& command) {
  for (const auto& viewer : viewers_) {
    if (const auto renderer = viewer.lock()) command(*renderer);
  }
}

Status SharedChart::set_candles(std::vector<PriceCandle> candles) {
  const std::lock_guard lock{mutex_};
  Status status = list_.set(std::move(candles));
  if (status) tell_viewers([&](chart::LiveRenderer& renderer) { status = renderer.set_candles(list_.all()); });
  return status;
}

void SharedChart::update_candle(const PriceCandle& candle) {
  const std::lock_guard lock{mutex_};
  list_.put(candle);
  tell_viewers([&](chart::LiveRenderer& renderer) { renderer.update_candle(candle); });
}

Status SharedChart::update_price(double price, std::optional<WallTime> time, double volume) {
  const std::lock_guard lock{mutex_};
  const auto candle = list_.add_trade(price, time, volume);
  if (!candle) return candle.error();
  tell_viewers([&](chart::LiveRenderer& renderer) { renderer.update_candle(*candle); });
  return {};
}

void SharedChart::set_stale(const std::string& why) {
  const std::lock_guard lock{mutex_};
  stale_ = why;
  tell_viewers([&](chart::LiveRenderer& renderer) { renderer.set_stale(why); });
}

void SharedChart::set_heading(const ChartHeading& heading) {
  const std::lock_guard lock{mutex_};
  settings_.heading = heading;
  tell_viewers([&](chart::LiveRenderer& renderer) { renderer.set_title(heading.title, heading.subtitle); });
}

SharedChartSettings SharedChart::settings() const {
  const std::lock_guard lock{mutex_};
  return settings_;
}

std::string SharedChart::stale() const {
  const std::lock_guard lock{mutex_};
  return stale_;
}

Result<std::string> SharedChart::picture(const Viewpoint& viewpoint) const {
  std::unique_lock lock{mutex_};
  const std::vector<PriceCandle> copy = list_.all();
  const chart::Chart drawn{.title = settings_.heading.title,
                           .subtitle = settings_.heading.subtitle,
                           .content = chart::Candles{copy, viewpoint.indicators, settings_.volume, settings_.utc_offset,
                                                     false, settings_.log},
                           .view = viewpoint.view,
                           .crosshair = viewpoint.crosshair,
                           .stale = stale_};
  lock.unlock();
  return chart::render(drawn, viewpoint.options);
}

Result<std::shared_ptr<chart::LiveRenderer>> SharedChart::add_viewer(const Viewpoint& viewpoint, OnFrame on_frame) {
  const std::lock_guard lock{mutex_};
  const std::uint64_t first_commands = (list_.all().empty() ? 0 : 1) + (stale_.empty() ? 0 : 1);
  auto started =
      chart::LiveRenderer::start({.title = settings_.heading.title,
                                  .subtitle = settings_.heading.subtitle,
                                  .indicators = viewpoint.indicators,
                                  .volume = settings_.volume,
                                  .utc_offset = settings_.utc_offset,
                                  .log = settings_.log,
                                  .options = viewpoint.options,
                                  .view = viewpoint.view,
                                  .interval = settings_.interval,
                                  .most_candles = settings_.most_candles,
                                  .on_frame = [first_commands, on_frame = std::move(on_frame)](const auto& frame) {
                                    if (frame->commands >= first_commands) on_frame(frame);
                                  }});
  if (!started) return started.error();
  const std::shared_ptr<chart::LiveRenderer> renderer = std::move(*started);
  if (!stale_.empty()) renderer->set_stale(stale_);
  if (const Status set = list_.all().empty() ? Status{} : renderer->set_candles(list_.all()); !set) return set.error();
  std::erase_if(viewers_, [](const auto& viewer) { return viewer.expired(); });
  viewers_.push_back(renderer);
  return renderer;
}

}  // namespace warpglass
