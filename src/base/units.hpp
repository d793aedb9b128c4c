#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/result.hpp"
#include "base/time.hpp"

namespace warpglass {

// Quantities for people: three significant digits and a unit that suits the size.
std::string format_duration(Duration duration);
std::string format_bytes(std::int64_t bytes);                // binary multiples: "1.50 GiB"
std::string format_si(double value, std::string_view unit);  // decimal multiples: "55.2 GB/s"
std::string format_percent(double share);                    // of 1
std::string format_count(std::int64_t count);                // "182,440"
std::string count_of(std::int64_t count, std::string_view one, std::string_view many);

// Exact, with no double in between: "1033168.988".
std::string exact_microseconds(Duration duration);

// Quantities from people. "90", "1.5s", "250ms", "5m" and "2h"; a bare number is seconds.
Result<Duration> parse_duration(std::string_view text);
// "4096", "500MB" and "2GB" are decimal; "64KiB", "32MiB" and "32M" are binary.
Result<std::int64_t> parse_size(std::string_view text);

}  // namespace warpglass
