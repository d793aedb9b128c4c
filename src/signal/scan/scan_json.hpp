#pragma once

#include "base/json_writer.hpp"
#include "signal/scan/scan.hpp"

namespace warpglass::scan {

// What turns samples into seconds and hertz.
struct Scale {
  std::optional<double> sample_rate_hz;
  std::function<std::optional<double>(std::int64_t sample)> tuning_hz;  // may be empty
};

// The members of `signal scan --json`, into an object that is open.
void write_scan(JsonWriter& json, const Scan& scan, const Scale& scale);
// The same without "sample_rate_hz".
void write_bursts(JsonWriter& json, const Scan& scan, const Scale& scale);

}  // namespace warpglass::scan
