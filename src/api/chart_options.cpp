#include "api/chart_options.hpp"

#include <cstddef>

#include "api/boundary.hpp"
#include "api/choices.hpp"

namespace warpglass::api {

static_assert(sizeof(warpglass_candle) == sizeof(PriceCandle) &&
              offsetof(warpglass_candle, volume) == offsetof(PriceCandle, volume));

Result<SharedChartSettings> chart_settings_from(const warpglass_chart_options* given) {
  const warpglass_chart_options options = options_from(given);
  Choices choices;
  const auto theme = choices.of("theme", options.theme, chart::Theme::dark);
  const auto format = choices.of("format", options.format, chart::Format::webp);
  const auto y_scale = choices.of("y_scale", options.y_scale, chart::Scale::linear);
  if (!choices.status()) return choices.status().error();
  auto indicators = parse_indicators(text_or_empty(options.indicators));
  if (!indicators) return indicators.error();

  chart::Size size;
  if (options.width != 0) size.width = options.width;
  if (options.height != 0) size.height = options.height;
  if (options.ratio != 0) size.ratio = options.ratio;
  const chart::View view{.latest = options.last};
  for (const Status& status : {chart::check(size), chart::check(view)}) {
    if (!status) return status.error();
  }
  const std::chrono::seconds offset{options.utc_offset_s};
  if (std::chrono::abs(offset) > std::chrono::days{1}) return Error{"the offset from UTC is more than a day"};
  return SharedChartSettings{.heading = {text_or_empty(options.title), text_or_empty(options.subtitle)},
                             .viewpoint = {{size, theme, format}, view, std::move(*indicators)},
                             .volume = options.hides_volume == 0,
                             .log = y_scale == chart::Scale::log,
                             .utc_offset = offset};
}

Result<std::span<const PriceCandle>> candles_from(const warpglass_candle* candles, std::size_t count) {
  if (candles == nullptr && count > 0) return Error{"the candles are null"};
  return std::span{reinterpret_cast<const PriceCandle*>(candles), count};
}

}  // namespace warpglass::api
