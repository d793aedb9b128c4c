#include "formats/arrays/capture_channels.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/units.hpp"

namespace warpglass::formats {
namespace {

constexpr std::size_t kMostOpenChannels = 256;

Status open_channels(const std::string& path, CaptureOptions options, std::vector<Capture>& channels) {
  const auto whole = Capture::open(path, options);
  if (!whole) return whole.error();
  const CaptureInfo& info = whole->info();
  const bool has_recordings = options.recording.empty() && info.recordings.size() > 1;
  const bool has_channels = !options.channel && info.channels > 1;
  if (!has_recordings && !has_channels) {
    if (channels.size() == kMostOpenChannels)
      return Error{fmt::format("there are over {} channels", kMostOpenChannels)};
    channels.push_back(*whole);
    return {};
  }
  for (std::size_t at = 0; at < (has_recordings ? info.recordings.size() : info.channels); ++at) {
    if (has_recordings) {
      options.recording = info.recordings[at];
    } else {
      options.channel = at;
    }
    if (Status opened = open_channels(path, options, channels); !opened) return opened;
  }
  return {};
}

}  // namespace

Result<CaptureChannels> read_capture_channels(std::span<const std::string> paths, const CaptureOptions& options,
                                              std::string_view start, std::string_view length,
                                              std::size_t most_floats) {
  std::vector<Capture> channels;
  for (const std::string& path : paths) {
    if (const Status opened = open_channels(path, options, channels); !opened) return opened.error();
  }
  CaptureChannels result;
  CaptureInfo shortest = channels.front().info();
  std::int64_t longest = 0;
  for (const Capture& channel : channels) {
    const CaptureInfo& info = channel.info();
    if (info.sample_rate_hz != shortest.sample_rate_hz) return Error{"the captures differ in their sample rates"};
    longest = std::max(longest, info.samples);
    shortest.samples = std::min(shortest.samples, info.samples);
    for (const Error& warning : info.warnings) {
      const auto is_same = [&](const Error& other) { return other.message == warning.message; };
      if (std::none_of(result.warnings.begin(), result.warnings.end(), is_same)) result.warnings.push_back(warning);
    }
  }
  if (longest != shortest.samples)
    result.warnings.push_back(
        {"the captures differ in length, and are cut to " + count_of(shortest.samples, "sample", "samples")});
  const auto range = select_samples(shortest, start, length);
  if (!range) return range.error();
  const auto count = static_cast<std::size_t>(range->count);
  if (const std::size_t most = most_floats / 2 / channels.size(); count > most) {
    return Error{
        fmt::format("{} channels of {} samples are over the limit", channels.size(), format_count(range->count)),
        fmt::format("give a length of at most {}", most)};
  }

  result.samples = {std::vector<float>(2 * channels.size() * count), channels.size(), count, true};
  auto* row = reinterpret_cast<std::complex<float>*>(result.samples.floats.data());
  for (const Capture& channel : channels) {
    if (const Status read = channel.read(range->first, {row, count}); !read) return read.error();
    row += count;
  }
  if (std::all_of(channels.begin(), channels.end(), [](const Capture& each) { return each.info().is_real(); }))
    result.samples.drop_imaginary_parts();
  return result;
}

}  // namespace warpglass::formats
