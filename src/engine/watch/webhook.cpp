#include "engine/watch/webhook.hpp"

#include <fmt/core.h>

#include "base/iso_time.hpp"
#include "base/json_writer.hpp"
#include "base/proc.hpp"
#include "base/text.hpp"
#include "engine/inputs.hpp"
#include "net/http_client.hpp"
#include "report/pictures.hpp"

namespace warpglass {
namespace {

constexpr std::size_t kMostAnswerBytes = 1 << 20;

bool may_pass(int status) { return status >= 500 || status == 408 || status == 429; }

// The sensors that a rule speaks of.
std::vector<std::string> sensors_in(std::string rule, const Catalog& catalog) {
  std::ranges::replace_if(
      rule, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, ' ');
  std::vector<std::string> names;
  for (const std::string_view word : split(rule, ' ')) {
    if (is_set(catalog.series.find([&](const Series& series) { return series.name == word; })))
      names.emplace_back(word);
  }
  return names;
}

// The device's time before the incident, as a data URL. Empty on any failure, which must not hold back the call.
std::string picture_of(const Incident& incident, const std::string& path) {
  if (path.empty()) return {};
  const auto recording = open_inputs({path});
  if (!recording) return {};
  const Catalog& catalog = recording->catalog();
  // In a recording no two devices share an index, as a board and its MIG instances do.
  const DeviceId device = catalog.devices.find([&](const Device& each) { return each.uuid == incident.device.uuid; });
  if (!is_set(device)) return {};
  const SeriesSelection selection{.names = sensors_in(incident.rule, catalog),
                                  .device = catalog.devices[device].index,
                                  .clocks = incident.when,
                                  .title = host_name() + ", " + headline_of(incident),
                                  .moment = incident.when.time};
  const chart::Size size{900, selection.names.size() == 1 ? 400 : 720};
  const auto picture = series_picture(*recording, selection, {.size = size, .format = chart::Format::png});
  return picture ? "data:image/png;base64," + net::base64(*picture) : "";
}

std::string body_of(const Incident& incident, const std::string& recording) {
  std::string body;
  JsonWriter json{body};
  json.object([&] {
    // Chat services show this member, and ignore the others.
    json.field("text",
               printable(trimmed(fmt::format("{}, {}. {}", host_name(), headline_of(incident), incident.action))));
    json.field("time", iso_time(incident.when.wall));
    json.field("host", host_name());
    json.object("device", [&] {
      json.field("index", incident.device.index);
      json.field("uuid", incident.device.uuid);
      json.text_or_null("name", incident.device.name);
    });
    json.field("cause", incident.cause);
    json.text_or_null("rule", incident.rule);
    json.field("summary", incident.summary);
    json.text_or_null("action", incident.action);
    json.text_or_null("recording", recording);
    json.text_or_null("picture", picture_of(incident, recording));
  });
  return body;
}

}  // namespace

Status Webhook::call(const Incident& incident, const std::string& recording, const StopSignal& stop) const {
  const net::Request request{
      .method = "POST", .headers = {{"content-type", "application/json"}}, .body = body_of(incident, recording)};
  Duration pause = first_pause;
  for (int attempt = 1;; ++attempt, pause *= 2) {
    const auto response = net::fetch(url, request, {.body_bytes = kMostAnswerBytes});
    if (response && response->is_success()) return {};
    if ((!response || may_pass(response->status)) && attempt < kAttempts && stop.sleep_until(now() + pause)) continue;
    const Error error =
        response ? Error{fmt::format("{} answered {}", url.origin(), response->status)} : response.error();
    return error.while_doing(fmt::format("the webhook was given up at attempt {}", attempt));
  }
}

std::string headline_of(const Incident& incident) { return title_of(incident.device) + ": " + incident.summary; }

}  // namespace warpglass
