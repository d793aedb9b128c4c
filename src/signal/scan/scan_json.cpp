#include "signal/scan/scan_json.hpp"

#include "base/decimal.hpp"

namespace warpglass::scan {

void write_scan(JsonWriter& json, const Scan& scan, const Scale& scale) {
  json.field("sample_rate_hz", scale.sample_rate_hz);
  write_bursts(json, scan, scale);
}

void write_bursts(JsonWriter& json, const Scan& scan, const Scale& scale) {
  const double rate = scale.sample_rate_hz.value_or(1);
  json.field("complete", scan.is_complete);
  json.objects("bursts", scan.bursts, [&](const Burst& burst) {
    const auto seconds_of = [&](std::int64_t samples) {
      return scale.sample_rate_hz ? std::optional{round_to_digits(static_cast<double>(samples) / rate, 12)}
                                  : std::nullopt;
    };
    const double center = round_to_digits(burst.center * rate, 7);
    const auto tuning = scale.sample_rate_hz && scale.tuning_hz ? scale.tuning_hz(burst.start) : std::nullopt;
    json.field("start", burst.start);
    json.field("count", burst.count);
    json.field("start_s", seconds_of(burst.start));
    json.field("duration_s", seconds_of(burst.count));
    json.field("center_hz", center);
    json.field("radio_frequency_hz", tuning ? std::optional{round_to_digits(*tuning + center, 12)} : std::nullopt);
    json.field("bandwidth_hz", round_to_digits(burst.bandwidth * rate, 4));
    json.field("snr_db", round_to_digits(burst.snr_db, 3));
    json.field("symbol_rate_hz",
               burst.symbol_rate ? std::optional{round_to_digits(*burst.symbol_rate * rate, 6)} : std::nullopt);
    json.field("modulation", name_of(burst.modulation));
    json.field("confidence", round_to_digits(burst.confidence, 2));
    if (!burst.model_label.empty()) json.field("model_label", burst.model_label);
  });
}

}  // namespace warpglass::scan
