#include "server/chart_route.hpp"

#include <fmt/core.h>

#include "base/decimal.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "net/url.hpp"
#include "report/pictures.hpp"
#include "server/feed/feed.hpp"

namespace warpglass {
namespace {

struct ChartQuery {
  SeriesSelection selection;
  chart::Options options;
  std::int64_t recording = 0;
  bool is_machine = false;
};

Result<std::int64_t> chart_index(std::string_view text) {
  const auto number = parse_integer(text);
  if (number && *number >= 0 && text.find('.') == std::string_view::npos) return *number;
  return Error{fmt::format("\"{}\" is not a whole number from 0 up", printable(text))};
}

Result<chart::Theme> chart_theme(std::string_view text) {
  if (const auto theme = enum_named<chart::Theme>(text)) return *theme;
  return Error{fmt::format("\"{}\" is not a theme", printable(text)), "use dark or light"};
}

template <class Target, class Value>
Status take_parsed(Target& target, const Result<Value>& value) {
  if (!value) return value.error();
  target = *value;
  return {};
}

Status read_chart_parameter(std::string_view name, const std::string& value, ChartQuery& query) {
  if (name == "size") return take_parsed(query.options.size, chart::parse_size(value));
  if (name == "theme") return take_parsed(query.options.theme, chart_theme(value));
  if (name == "gpu") return take_parsed(query.selection.device, chart_index(value));
  if (name == "recording") return take_parsed(query.recording, chart_index(value));
  if (name == "from") return take_parsed(query.selection.from, parse_duration(value));
  if (name == "to") return take_parsed(query.selection.to, parse_duration(value));
  if (name == "last") return take_parsed(query.selection.last, parse_duration(value));
  if (name == "title") query.selection.title = value;
  if (name != "series") return {};  // the token, or what a client adds to defeat a cache
  for (const std::string_view series : split(value, ',')) {
    if (!trimmed(series).empty()) query.selection.names.emplace_back(trimmed(series));
  }
  return {};
}

// One pair at a time, since `series` may be repeated.
Status read_chart_query(std::string_view target, ChartQuery& query) {
  const std::size_t mark = target.find('?');
  if (mark == std::string_view::npos) return {};
  for (const std::string_view pair : split(target.substr(mark + 1), '&')) {
    const std::string_view name = pair.substr(0, pair.find('='));
    std::string alone = "?" + std::string{pair};
    std::ranges::replace(alone, '+', ' ');
    const Status status = read_chart_parameter(name, net::query_parameter(alone, name).value_or(""), query);
    if (!status) return status.error().while_doing(name);
  }
  return {};
}

net::Response chart_refusal(int status, const Error& error) {
  return net::reply(status, error.message + "\n" + (error.fix.empty() ? "" : error.fix + "\n"));
}

net::Response answer_chart(const std::vector<feed::Feed*>& feeds, ChartQuery query, const net::Request& request) {
  if (const Status status = read_chart_query(request.target, query); !status) return chart_refusal(400, status.error());
  if (query.recording >= std::ssize(feeds)) return net::reply(404, "There is no such recording.\n");
  const auto history = feeds[query.recording]->history();
  if (!history) return chart_refusal(503, history.error());
  if (query.is_machine) {
    if ((*history)->catalog->series.empty()) return net::reply(503, "No sensor has been read yet.\n");
    query.selection.clocks = read_clocks();
  }
  auto picture = series_picture((*history)->recording(), query.selection, query.options);
  if (!picture) return chart_refusal(400, picture.error());
  return net::reply(200, std::move(*picture), std::string{media_type(query.options.format)});
}

}  // namespace

void add_chart_routes(const std::vector<feed::Feed*>& feeds, bool is_machine, SiteContent& content) {
  for (const chart::Format format : {chart::Format::webp, chart::Format::png}) {
    const ChartQuery usual{.options = {.format = format}, .is_machine = is_machine};
    content.mounts.push_back({fmt::format("/chart.{}", name_of(format)), [feeds, usual](const net::Request& request) {
                                return answer_chart(feeds, usual, request);
                              }});
  }
}

}  // namespace warpglass
