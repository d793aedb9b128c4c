// Quantities as people type them: frequencies, and places in a capture.

#include <fmt/core.h>

#include <cmath>

#include "base/decimal.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "formats/captures/capture.hpp"

namespace warpglass::formats {
namespace {

// Takes a k, M or G off the end, and gives its power of ten.
int take_multiplier(std::string_view& text) {
  const std::size_t index = text.empty() ? std::string_view::npos : std::string_view{"kKmMgG"}.find(text.back());
  if (index == std::string_view::npos) return 0;
  text.remove_suffix(1);
  return 3 * (static_cast<int>(index) / 2 + 1);
}

Result<std::int64_t> samples_in(const CaptureInfo& info, std::string_view text) {
  // A small m would be minutes to some and millions to others.
  if (!text.ends_with('s') && !text.ends_with('m') && !text.ends_with('h')) {
    std::string_view digits = text;
    const int power = take_multiplier(digits);
    const auto count = parse_scaled(digits, power);
    const bool is_whole = power > 0 || parse_double(digits) == static_cast<double>(count.value_or(0));
    if (count >= 0 && is_whole) return *count;
    return Error{fmt::format("\"{}\" is neither a count of samples nor a time", text),
                 "write it like 48000, 2M, 1.5s or 20ms"};
  }
  const auto time = parse_duration(text);
  if (!time) return time.error();
  if (!info.sample_rate_hz)
    return Error{fmt::format("{} is a time, but the sample rate is unknown", text), "add --rate, or count in samples"};
  return static_cast<std::int64_t>(std::llround(std::min(seconds(*time) * *info.sample_rate_hz, 9e18)));
}

}  // namespace

Result<SampleRange> select_samples(const CaptureInfo& info, std::string_view start, std::string_view length) {
  const auto first = samples_in(info, start.empty() ? "0" : start);
  if (!first) return first.error();
  if (*first >= info.samples) {
    return Error{fmt::format("the start, sample {}, is past the end", format_count(*first)),
                 "the capture has " + count_of(info.samples, "sample", "samples")};
  }
  const auto count = length.empty() ? info.samples : samples_in(info, length);
  if (!count) return count.error();
  if (*count <= 0) return Error{fmt::format("a length of {} holds no sample", length)};
  return SampleRange{*first, std::min(*count, info.samples - *first)};
}

Result<double> parse_frequency(std::string_view text) {
  const std::string small = lowercased(trimmed(text));
  std::string_view digits = small;
  for (const std::string_view unit : {"hz", "sps", "s/s"}) {
    if (digits.ends_with(unit)) digits.remove_suffix(unit.size());
  }
  const int power = take_multiplier(digits);
  const auto number = parse_double(trimmed(digits));
  if (!number || std::abs(*number) > 1e15)
    return Error{fmt::format("\"{}\" is not a frequency", text), "write it like 48000, 250k, 2.4M or 433.92MHz"};
  return round_to_digits(*number * std::pow(10.0, power), 15);
}

}  // namespace warpglass::formats
