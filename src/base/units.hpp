#pragma once

#include <cstdint>
#include <string>
#include <string_view>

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

}  // namespace warpglass
