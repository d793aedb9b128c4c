#include "server/signal/capture_routes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/decimal.hpp"
#include "net/url.hpp"

namespace warpglass::service {
namespace {

constexpr std::size_t kConstellationPoints = 4000;
constexpr double kNarrowestBand = 1e-7;
constexpr std::array kPictureNames{"waterfall", "spectrum", "constellation", "wigner", "correlation"};

net::Response json_response(std::string body, int status = 200) {
  return {status, {{"content-type", "application/json"}}, std::move(body)};
}

void write_error(JsonWriter& json, const Error& error) {
  json.field("message", error.message);
  json.field("fix", error.fix);
}

net::Response error_response(const Error& error, int status) {
  return json_response(json_object([&](JsonWriter& json) { write_error(json, error); }), status);
}

// The length of a JSON header in four bytes, the header padded to a multiple of four, and the cells as floats.
net::Response picture_response(const Picture& picture) {
  std::string header = json_object([&](JsonWriter& json) {
    for (const auto& named : {std::pair{"rows", picture.rows}, std::pair{"columns", picture.columns}}) {
      json.object(named.first, [&] {
        json.field("first", named.second.first);
        json.field("step", named.second.step);
        json.field("count", named.second.count);
      });
    }
    json.field("samples_used", picture.samples_used);
  });
  header.append((4 - header.size() % 4) % 4, ' ');
  const auto length = static_cast<std::uint32_t>(header.size());
  std::string body{reinterpret_cast<const char*>(&length), sizeof length};
  body.append(header).append(reinterpret_cast<const char*>(picture.cells.cells().data()),
                             picture.cells.cells().size_bytes());
  return {200, {{"content-type", "application/octet-stream"}}, std::move(body)};
}

std::optional<double> query_number(std::string_view target, std::string_view name) {
  return parse_double(net::query_parameter(target, name).value_or(""));
}

}  // namespace

CaptureRoutes::CaptureRoutes(const formats::Capture& capture, std::string name)
    : capture_(capture), samples_(capture), name_(std::move(name)), scanner_([this] {
        const auto progress = [this](double share) {
          scanned_share_ = share;
          return !is_cancelled_;
        };
        auto result = scan::scan(scan_input_of(capture_, {0, capture_.info().samples}), {.progress = progress});
        const std::lock_guard lock{mutex_};
        scan_ = std::move(result);
      }) {}

CaptureRoutes::~CaptureRoutes() {
  cancel();
  scanner_.join();
}

net::Response CaptureRoutes::answer(const net::Request& request) const {
  const std::string_view name = request.path().substr(std::strlen(kPrefix));
  if (name == "capture") return json_response(description());
  if (name == "bursts") return json_response(bursts());
  if (std::count(kPictureNames.begin(), kPictureNames.end(), name) == 0)
    return error_response({"there is no such picture"}, 404);
  const auto drawn = picture(name, request.target);
  return drawn ? picture_response(*drawn) : error_response(drawn.error(), 400);
}

std::string CaptureRoutes::description() const {
  const formats::CaptureInfo& info = capture_.info();
  const auto is_retuned = [&](const formats::CaptureSegment& each) {
    return each.center_hz != info.segments.front().center_hz;
  };
  return json_object([&](JsonWriter& json) {
    json.field("name", name_);
    json.field("sample_type", info.sample_type.name());
    json.field("is_real", info.is_real());
    json.field("samples", info.samples);
    json.field("sample_rate_hz", info.sample_rate_hz);
    json.field("center_hz", info.segments.front().center_hz);
    json.field("is_retuned", std::any_of(info.segments.begin(), info.segments.end(), is_retuned));
    json.objects("warnings", info.warnings, [&](const Error& warning) { write_error(json, warning); });
  });
}

std::string CaptureRoutes::bursts() const {
  const std::lock_guard lock{mutex_};
  return json_object([&](JsonWriter& json) {
    json.field("state", !scan_ ? "scanning" : *scan_ ? "done" : "failed");
    if (!scan_) return json.field("share", scanned_share_.load());
    if (!*scan_) return write_error(json, scan_->error());
    json.field("is_complete", (*scan_)->is_complete);
    json.objects("bursts", (*scan_)->bursts, [&](const scan::Burst& burst) {
      json.field("start", burst.start);
      json.field("count", burst.count);
      json.field("center", burst.center);
      json.field("bandwidth", burst.bandwidth);
      json.field("snr_db", burst.snr_db);
      json.field("symbol_rate", burst.symbol_rate);
      json.field("modulation", name_of(burst.modulation));
      json.field("confidence", burst.confidence);
    });
  });
}

Result<Region> CaptureRoutes::region_of(std::string_view target) const {
  const double start = query_number(target, "start").value_or(-1);
  const double count = query_number(target, "count").value_or(0);
  const double low = query_number(target, "low").value_or(-1);
  const double high = query_number(target, "high").value_or(1);
  if (start < 0 || count < 1 || start + count > static_cast<double>(capture_.info().samples))
    return Error{fmt::format("start and count must lie within the {} samples", capture_.info().samples)};
  if (low < -0.5 || high > 0.5 || high - low < kNarrowestBand)
    return Error{"low and high must make a band within ±0.5"};
  return Region{static_cast<std::uint64_t>(start), static_cast<std::uint64_t>(count), low, high};
}

// A row of I and Q for each point. A burst of the scan is synchronised, and any other region is only filtered.
Result<Picture> CaptureRoutes::constellation(std::string_view target, const Region& region) const {
  scan::Burst burst{static_cast<std::int64_t>(region.start), static_cast<std::int64_t>(region.count),
                    (region.low + region.high) / 2, region.high - region.low};
  if (const auto index = query_number(target, "burst")) {
    const std::lock_guard lock{mutex_};
    if (!scan_ || !*scan_ || *index < 0 || *index >= static_cast<double>((*scan_)->bursts.size()))
      return Error{"there is no such burst"};
    burst = (*scan_)->bursts[static_cast<std::size_t>(*index)];
  }
  const auto points =
      scan::constellation(scan_input_of(capture_, {0, capture_.info().samples}), burst, kConstellationPoints);
  if (!points) return points.error();
  Picture picture{{points->size(), 2}, {.count = points->size()}, {.count = 2}, region.count};
  std::copy_n(reinterpret_cast<const float*>(points->data()), 2 * points->size(), picture.cells.cells().begin());
  return picture;
}

Result<Picture> CaptureRoutes::picture(std::string_view name, std::string_view target) const {
  const auto region = region_of(target);
  if (!region) return region.error();
  const dsp::Execution execution{.progress = [this](double) { return !is_cancelled_; }};
  const std::string kind = net::query_parameter(target, "kind").value_or("");
  if (name == "waterfall")
    return waterfall_of(samples_, *region, kind == "peak" ? dsp::Reduction::max : dsp::Reduction::mean, execution);
  if (name == "spectrum") return spectrum_of(samples_, *region, execution);
  if (name == "wigner") return wigner_plane_of(samples_, *region, kind == "smoothed", execution);
  if (name == "correlation") return correlation_surface_of(samples_, *region, kind == "conjugate", execution);
  return constellation(target, *region);
}

}  // namespace warpglass::service
