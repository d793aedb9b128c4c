#include <fmt/core.h>

#include <cmath>
#include <ctime>

#include "base/decimal.hpp"
#include "base/text.hpp"
#include "formats/captures/layout.hpp"

namespace warpglass::formats {
namespace {

constexpr std::int64_t kBlueBlock = 512;
constexpr std::size_t kMostKeywordBytes = 1 << 20;
constexpr double kSecondsFrom1950To1970 = 631'152'000;
constexpr std::string_view kCenterKeyword = "RF_FREQ";

Result<SampleType> blue_sample_type(std::string_view format, bool is_big_endian) {
  constexpr std::string_view kLetters = "BILXFD";
  constexpr std::array kBits{8, 16, 32, 64, 32, 64};
  const std::size_t index = kLetters.find(format[1]);
  if (index == std::string_view::npos || (format[0] != 'S' && format[0] != 'C'))
    return Error{fmt::format("its BLUE format is {}, and only S or C with B, I, L, X, F or D is read", format)};
  return SampleType{index < 4 ? SampleType::Kind::signed_integer : SampleType::Kind::floating, kBits[index],
                    format[0] == 'C', is_big_endian && index > 0};
}

// Each keyword is its whole length, the length of all but the value, that of its name, a type, the value and the name.
std::optional<double> center_in_keywords(std::string_view keywords, bool is_big_endian) {
  while (keywords.size() >= 8) {
    const std::size_t whole = number_at<std::uint32_t>(keywords, 0, is_big_endian);
    const std::size_t overhead = number_at<std::uint16_t>(keywords, 4, is_big_endian);
    if (overhead < 8 || whole < overhead || whole > keywords.size()) break;
    const std::string_view value = keywords.substr(8, whole - overhead);
    if (keywords.substr(8 + value.size(), number_at<std::uint8_t>(keywords, 6)) == kCenterKeyword) {
      if (keywords[7] == 'D') return number_at<double>(value, 0, is_big_endian);
      if (keywords[7] == 'F') return number_at<float>(value, 0, is_big_endian);
      if (keywords[7] == 'L') return number_at<std::int32_t>(value, 0, is_big_endian);
      if (keywords[7] == 'X') return static_cast<double>(number_at<std::int64_t>(value, 0, is_big_endian));
      return parse_double(trimmed(value));
    }
    keywords.remove_prefix(whole);
  }
  return std::nullopt;
}

std::optional<double> center_in_header(std::string_view header) {
  for (const std::string_view keyword : split(header.substr(164, 92), '\0')) {
    const auto parts = split(keyword, '=');
    if (parts.size() == 2 && parts[0] == kCenterKeyword) return parse_double(parts[1]);
  }
  return std::nullopt;
}

std::string blue_time(double since_1950) {
  if (!(since_1950 > 0 && since_1950 < 1e10)) return {};
  const double whole = std::floor(since_1950);
  const auto unix_time = static_cast<std::time_t>(whole - kSecondsFrom1950To1970);
  std::tm civil{};
  gmtime_r(&unix_time, &civil);
  return fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}Z", civil.tm_year + 1900, civil.tm_mon + 1, civil.tm_mday,
                     civil.tm_hour, civil.tm_min, civil.tm_sec, static_cast<int>((since_1950 - whole) * 1e6));
}

}  // namespace

Result<CaptureLayout> read_blue(const Region& file, const std::string& path, const CaptureOptions& options) {
  const std::string header = file.bytes(0, kBlueBlock);
  if (std::ssize(header) < kBlueBlock) return Error{"the BLUE header is cut off"};
  const bool is_big_endian = header.substr(4, 4) == "IEEE";
  const auto integer = [&](std::size_t at) { return number_at<std::int32_t>(header, at, is_big_endian); };
  const auto real = [&](std::size_t at) { return number_at<double>(header, at, is_big_endian); };
  if (integer(48) / 1000 != 1)
    return Error{fmt::format("it is a BLUE file of type {}, and only type 1000 is a series of samples", integer(48))};
  const auto type = blue_sample_type(header.substr(52, 2), header.substr(8, 4) == "IEEE");
  if (!type) return type.error();
  const double start = real(32);
  const double size = real(40);
  if (!(start >= 0 && start < 1e18 && size >= 0 && size < 1e18)) return Error{"the BLUE header's sizes are damaged"};

  CaptureLayout layout{.info = {.format = CaptureFormat::blue, .sample_type = *type}, .data = file};
  if (integer(12) != 0) {
    const std::size_t dot = file_name_of(path).rfind('.');
    const std::size_t suffix = dot == std::string_view::npos ? 0 : file_name_of(path).size() - dot;
    layout.data_path = path.substr(0, path.size() - suffix) + ".det";
    const auto detached = open_region(layout.data_path, options);
    if (!detached) return detached.error().while_doing("reading its detached data");
    layout.data = *detached;
  }
  layout.extents = {{0, static_cast<std::int64_t>(start)}};
  const std::int64_t held = layout.data.part(layout.extents[0].offset, static_cast<std::int64_t>(size)).size();
  if (static_cast<double>(held) < size)
    layout.warn(fmt::format("the BLUE header claims {:.0f} bytes of samples, but the file holds {}", size, held));
  layout.count_samples(held);

  if (const double rate = 1 / real(264); std::isfinite(rate) && rate > 0)
    layout.info.sample_rate_hz = round_to_digits(rate, 14);
  const std::string keywords = file.part(integer(24) * kBlueBlock, integer(28)).bytes(0, kMostKeywordBytes);
  auto center = center_in_keywords(keywords, is_big_endian);
  if (!center || !std::isfinite(*center)) center = center_in_header(header);
  layout.info.segments = {{.center_hz = center, .started = blue_time(real(56) > 0 ? real(56) + real(256) : 0)}};
  return layout;
}

}  // namespace warpglass::formats
