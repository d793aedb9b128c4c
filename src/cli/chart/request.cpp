#include "cli/chart/request.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "base/decimal.hpp"
#include "base/parse_named.hpp"
#include "base/text.hpp"
#include "market/candle_book.hpp"
#include "market/intervals.hpp"

namespace warpglass::cli {
namespace {

using namespace std::chrono_literals;

Result<formats::UtcOffset> parse_utc_offset(std::string_view text) {
  const auto clock = formats::read_time_of_day("00:00 " + std::string(text));
  if (clock && clock->offset) return *clock->offset;
  return Error{fmt::format("'{}' is not an offset from UTC", printable(text)), "write it like +09:00 or -5"};
}

// An option that may be repeated, and whose value is a list.
template <class Item, class Parse>
Option list_option(std::string names, std::string value_name, std::string help, std::vector<Item>& target,
                   Parse parse) {
  const auto add = [&target, parse](std::string_view list) -> Status {
    for (const std::string_view text : split(list, ',')) {
      auto item = parse(trimmed(text));
      if (!item) return item.error();
      target.push_back(std::move(*item));
    }
    return {};
  };
  return {std::move(names), std::move(value_name), std::move(help), add, true};
}

}  // namespace

std::vector<Option> ChartRequest::options() {
  return {
      option("-o,--output", "OUT", "A .webp or .png, a folder, or - for standard output (the file's name, here)",
             output, some_text),
      option("--format", "FORMAT", "webp or png, where OUT does not say (webp)", format, parse_named<chart::Format>),
      flag("--json", "Print the candles as read. Without -o, no image is saved", json),
      option("--size", "WxH", "In CSS pixels (1400x600)", size, chart::parse_size),
      option("--ratio", "N", "The picture's pixels to each of those; 2 for a dense screen (1)", ratio,
             number_between(chart::kLowestRatio, chart::kHighestRatio)),
      option("--theme", "THEME", "dark or light (dark)", theme, parse_named<chart::Theme>),
      option("--title", "TEXT", "In place of the symbol or the file's name", title,
             [](std::string_view text) { return Result<std::string>{std::string(text)}; }),
      list_option("-i,--indicator", "LIST", "Such as sma:20,ema:50,bollinger:20:2,vwap; may be repeated", indicators,
                  chart::parse_indicator),
      flag("--no-volume", "Leave out the bars of volume", no_volume),
      flag("--log", "Put prices on a logarithmic axis", log),
      option("--last", "N", "Show only the newest N candles", last, integer_between(1, INT32_MAX)),
      option("--from", "TIME", "Show from this date or time; in a recording, from this long after its start", from,
             some_text),
      option("--to", "TIME", "Show up to and including this one", to, some_text),
      {"--interval", "TIME",
       "The length of a candle, such as 5m, 1d, 1w or 1mo (as in the table; 1m live; 1s in a replay)",
       [this](std::string_view text) { return set_interval(text); }},
      option("--utc-offset", "OFFSET", "Label times in this zone, such as +09:00 (as they were written)", utc_offset,
             parse_utc_offset),
      option("--device", "DEVICE", "Draw tables on auto, cpu or cuda (auto)", device, gpu::parse_choice),

      option("--date-order", "ORDER", "dmy, mdy or ymd, for dates such as 03/04/24 (inferred)", table.date_order,
             formats::parse_date_order),
      option("--decimal", "MARK", "point or comma (inferred)", table.decimal_mark, formats::parse_decimal_mark),
      option("--columns", "LIST", "Such as date,time,open,high,low,close,skip,volume (inferred)", table.columns,
             formats::parse_price_roles),
      option("--symbol", "NAME", "Which of several in a table or a replay", table.symbol, some_text),
      list_option("--series", "LIST", "Of a recording, such as power_watts; may be repeated (the most telling)", series,
                  some_text),
      option("--gpu", "INDEX", "Only this GPU of a recording", gpu, integer_between(0, INT32_MAX)),

      option("--coinbase", "PRODUCT", "Follow a market, such as BTC-USD", product, market::parse_product),
      option("--feed", "FEED", "exchange, or advanced for Advanced Trade (exchange)", feed, parse_named<market::Feed>),
      option("--feed-url", "URL", "Its WebSocket (Coinbase's)", feed_url, net::parse_socket_url),
      option("--rest-url", "URL", "Its history (Coinbase's, or the host of --feed-url)", rest_url, net::parse_url),
      option("--history", "N", "Candles to fetch from before the start (300)", history,
             integer_between(0, market::CandleBook::kMostCandles)),
      option("--replay", "FILE", "Play a recorded feed instead", replay, some_text),
      option("--speed", "N", "Times the recording's pace; 0 is at once (1 with --serve, else 0)", speed,
             number_between(0, 1e6)),
      option("--duration", "TIME", "Follow or serve for this long, and then save", duration,
             duration_between(1ms, 24h * 365)),

      flag("--serve", "Show the chart on a page with pan, zoom and a crosshair, and at /chart.webp", serve),
      option("--listen", "ADDRESS", "0.0.0.0 or :: opens it to the network (127.0.0.1)", server.address, some_text),
      option("-p,--port", "N", "0 takes a free one (0)", server.port, integer_between(0, UINT16_MAX)),
      list_option("--allow-host", "NAME", "Another name that requests may come under; may be repeated",
                  server.allowed_hosts, some_text)};
}

Status ChartRequest::set_interval(std::string_view text) {
  constexpr std::int64_t kMostCount = 120;
  interval.reset();
  months.reset();
  for (const auto& [unit, length] : {std::pair<std::string_view, int>{"mo", 1}, {"y", 12}}) {
    const auto count = text.ends_with(unit) ? parse_integer(text.substr(0, text.size() - unit.size())) : std::nullopt;
    if (count && *count >= 1 && *count <= kMostCount / length) months = static_cast<int>(*count) * length;
  }
  if (months) return {};
  const auto parsed = market::parse_interval(text);
  if (!parsed) return parsed.error();
  interval = *parsed;
  return {};
}

Status ChartRequest::check(std::size_t files) const {
  constexpr const char* kSeeHelp = "see warpglass chart --help";
  if (files == 0 && !is_market()) return Error{"chart needs FILE..., --coinbase PRODUCT or --replay FILE", kSeeHelp};
  if (files > 0 && is_market()) return Error{"give either files or a market, and not both", kSeeHelp};
  if (is_market() && !(from.empty() && to.empty()))
    return Error{"--from and --to are for files", "use --last, or --history"};
  if (is_market() && months) return Error{"months and years are intervals for tables", "use weeks, as in 4w"};
  if ((feed_url || rest_url) && (product.empty() || !replay.empty()))
    return Error{"--feed-url and --rest-url are for --coinbase", kSeeHelp};
  if (speed && replay.empty()) return Error{"--speed is for --replay", kSeeHelp};
  if (duration && !is_market() && !serve) return Error{"--duration is for a market, or for --serve", kSeeHelp};
  if (!serve && (server.port != 0 || server.address != ChartServerOptions{}.address))
    return Error{"--port and --listen are for --serve", kSeeHelp};
  if (output == "-" && (json || serve))
    return Error{"standard output cannot hold both the image and the text", "give -o a file's name"};
  if (output == "-" && isatty(STDOUT_FILENO) != 0)
    return Error{"standard output is a terminal, and would get an image", "redirect it, or give -o a file's name"};
  if (const auto named = chart::format_of_path(output); named && format && named != format)
    return Error{fmt::format("--format is {}, but the name is {}", name_of(*format), output)};
  if (Status checked = chart::check(indicators); !checked) return checked;
  return chart::check(picture().size);
}

chart::Options ChartRequest::picture() const {
  return {{size.width, size.height, ratio.value_or(size.ratio)},
          theme,
          chart::format_of_path(output).value_or(format.value_or(chart::Format::webp))};
}

}  // namespace warpglass::cli
