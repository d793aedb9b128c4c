#include <cmath>

#include "base/text.hpp"
#include "formats/captures/layout.hpp"

namespace warpglass::formats {
namespace {

constexpr std::size_t kProbedBytes = 64 << 10;

bool looks_like_text(std::string_view bytes) {
  const auto is_control = [](unsigned char c) { return c == 0x7F || (c < ' ' && c != '\n' && c != '\r' && c != '\t'); };
  // The last character may be cut in two, and so the last line is left out.
  const std::size_t last_gap = bytes.find_last_of(" \n");
  return last_gap != std::string_view::npos && last_gap >= bytes.size() / 2 &&
         std::none_of(bytes.begin(), bytes.end(), is_control) && is_valid_utf8(bytes.substr(0, last_gap));
}

// Only ever offered as a hint. A receiver leaves headroom, so the top byte of a value stays near its zero.
std::string_view likely_type(std::string_view bytes) {
  std::size_t sane_floats = 0;
  std::array<double, 2> from_zero{};
  double from_middle = 0;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    from_zero[at % 2] += std::abs(static_cast<signed char>(bytes[at]));
    from_middle += std::abs(static_cast<unsigned char>(bytes[at]) - 128) / 2.0;
    if (at % 4 != 0) continue;
    const float size = std::abs(number_at<float>(bytes, at));
    sane_floats += size == 0 || (size > 1e-12F && size < 1e6F) ? 1 : 0;
  }
  if (sane_floats >= bytes.size() / 4) return "cf32";
  if (from_zero[1] < 0.7 * from_zero[0]) return "cs16";
  if (from_middle < 0.7 * from_zero[0]) return "cu8";
  return from_zero[0] < 0.7 * from_middle ? "cs8" : "";
}

}  // namespace

Result<CaptureLayout> read_raw(const Region& file, const std::optional<SampleType>& type) {
  const std::string start = file.bytes(0, kProbedBytes);
  if (!type && looks_like_text(start)) return Error{"it is text, and not a capture"};
  if (!type) {
    const std::string likely{likely_type(start)};
    return Error{"it has no header, and its name does not say how the samples are stored",
                 "add --format cu8, cs8, cs16 or cf32" + (likely.empty() ? "" : "; the bytes look like " + likely)};
  }
  CaptureLayout layout{.info = {.format = CaptureFormat::raw, .sample_type = *type}, .data = file};
  if (looks_like_text(start)) {
    layout.warn("the file is text, and not samples",
                "if it was downloaded, fetch the raw file instead of its web page");
  }
  layout.count_samples(file.size());
  return layout;
}

}  // namespace warpglass::formats
