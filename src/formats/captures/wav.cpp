#include <fmt/core.h>

#include "base/decimal.hpp"
#include "base/units.hpp"
#include "formats/captures/layout.hpp"

namespace warpglass::formats {
namespace {

constexpr std::int64_t kChunkHeaderBytes = 8;
constexpr std::size_t kMostChunkBytes = 64 << 10;  // of those that are read whole
constexpr int kMostChunks = 10'000;
constexpr std::uint16_t kPcmTag = 1;
constexpr std::uint16_t kFloatTag = 3;
constexpr std::uint16_t kExtensibleTag = 0xFFFE;

struct WavChunks {
  std::string format;
  std::string sizes;     // RF64's ds64
  std::string receiver;  // auxi
  std::optional<std::int64_t> data_offset;
  std::int64_t data_bytes = 0;
  std::int64_t claimed_data_bytes = 0;
};

// Whether the file ends here, or goes on with a chunk or a music player's tag.
bool is_chunk_boundary(const Region& file, std::int64_t at) {
  const std::string header = file.bytes(at, kChunkHeaderBytes);
  if (std::ssize(header) < kChunkHeaderBytes || header.starts_with("ID3") || header.starts_with("TAG")) return true;
  return std::all_of(header.begin(), header.begin() + 4, [](char c) { return c >= ' ' && c <= 'z'; }) &&
         number_at<std::uint32_t>(header, 4) <= file.size() - at - kChunkHeaderBytes;
}

WavChunks walk_chunks(const Region& file) {
  WavChunks chunks;
  std::int64_t at = 12;
  for (int count = 0; count < kMostChunks && at + kChunkHeaderBytes <= file.size(); ++count) {
    const std::string header = file.bytes(at, kChunkHeaderBytes);
    std::int64_t size = number_at<std::uint32_t>(header, 4);
    at += kChunkHeaderBytes;
    const auto content = [&] { return file.part(at, size).bytes(0, kMostChunkBytes); };
    if (header.starts_with("fmt ")) chunks.format = content();
    if (header.starts_with("ds64")) chunks.sizes = content();
    if (header.starts_with("auxi")) chunks.receiver = content();
    if (header.starts_with("data") && !chunks.data_offset) {
      if (size == UINT32_MAX && !chunks.sizes.empty()) size = number_at<std::int64_t>(chunks.sizes, 8);
      chunks.claimed_data_bytes = size;
      // A recorder that crashed left 0 or a stale size, and one that passed 4 GiB let it wrap.
      const std::int64_t left = file.size() - at;
      if (size < 0 || size > left || !is_chunk_boundary(file, at + size + size % 2)) size = left;
      chunks.data_offset = at;
      chunks.data_bytes = size;
    }
    at += size + size % 2;
  }
  return chunks;
}

Result<SampleType> wav_sample_type(std::string_view format) {
  auto tag = number_at<std::uint16_t>(format, 0);
  if (tag == kExtensibleTag) tag = number_at<std::uint16_t>(format, 24);
  const int bits = (number_at<std::uint16_t>(format, 14) + 7) / 8 * 8;
  using Kind = SampleType::Kind;
  if (tag == kFloatTag && (bits == 32 || bits == 64)) return SampleType{Kind::floating, bits, false};
  if (tag == kPcmTag && bits >= 8 && bits <= 32)
    return SampleType{bits == 8 ? Kind::unsigned_integer : Kind::signed_integer, bits, false};
  return Error{fmt::format("its samples have WAV format {} and {} bits, which is neither PCM nor float", tag, bits),
               "convert it to PCM, as with: sox IN.wav -e signed -b 16 OUT.wav"};
}

// SDR Console writes XML in UTF-16. The others write two Windows times and then the tuning.
CaptureSegment receiver_settings(const std::string& chunk) {
  CaptureSegment segment;
  std::string text = chunk;
  std::erase(text, '\0');
  constexpr std::string_view kAttribute = "RadioCenterFreq=\"";
  if (text.find("<?xml") != std::string::npos || text.find(kAttribute) != std::string::npos) {
    if (const std::size_t found = text.find(kAttribute); found != std::string::npos) {
      const std::size_t start = found + kAttribute.size();
      segment.center_hz = parse_double(std::string_view{text}.substr(start, text.find('"', start) - start));
    }
    return segment;
  }
  if (const auto center = number_at<std::uint32_t>(chunk, 32); center > 0) segment.center_hz = center;
  const auto field = [&](std::size_t index) { return number_at<std::uint16_t>(chunk, 2 * index); };
  if (field(0) >= 1990 && field(0) < 2200 && field(1) >= 1 && field(1) <= 12) {
    segment.started = fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}", field(0), field(1), field(3), field(4),
                                  field(5), field(6), field(7));
  }
  return segment;
}

// Mono that was saved as stereo.
bool has_equal_channels(const Region& samples, std::size_t sample_bytes) {
  const std::size_t frame = 2 * sample_bytes;
  const std::int64_t middle = samples.size() / 2 / static_cast<std::int64_t>(frame) * static_cast<std::int64_t>(frame);
  const std::string bytes = samples.bytes(0, 4096 * frame) + samples.bytes(middle, 4096 * frame);
  bool varies = false;
  for (std::size_t at = 0; at + frame <= bytes.size(); at += frame) {
    if (bytes.compare(at, sample_bytes, bytes, at + sample_bytes, sample_bytes) != 0) return false;
    varies = varies || bytes.compare(at, sample_bytes, bytes, 0, sample_bytes) != 0;
  }
  return varies;
}

}  // namespace

bool is_wav(std::string_view start) {
  return start.size() >= 12 && start.substr(8, 4) == "WAVE" &&
         (start.starts_with("RIFF") || start.starts_with("RF64") || start.starts_with("BW64"));
}

Result<CaptureLayout> read_wav(const Region& file, bool is_named_audio, const CaptureOptions& options) {
  const WavChunks chunks = walk_chunks(file);
  if (chunks.format.size() < 16) return Error{"the WAV file has no format chunk"};
  if (!chunks.data_offset) return Error{"the WAV file has no data chunk"};
  const auto type = wav_sample_type(chunks.format);
  if (!type) return type.error();

  CaptureLayout layout{.info = {.format = CaptureFormat::wav, .sample_type = *type}, .data = file};
  CaptureInfo& info = layout.info;
  info.channels = number_at<std::uint16_t>(chunks.format, 2);
  if (info.channels == 0) return Error{"the WAV file has no channels"};
  if (const auto rate = number_at<std::uint32_t>(chunks.format, 4); rate > 0) info.sample_rate_hz = rate;
  info.segments = {receiver_settings(chunks.receiver)};
  layout.extents = {{0, *chunks.data_offset}};

  if (info.channels == 2 && !options.channel && !is_named_audio) {
    if (has_equal_channels(file.part(*chunks.data_offset, chunks.data_bytes), type->bytes())) {
      layout.warn("its two channels are the same, so it is read as real audio and not as I/Q");
    } else {
      info.sample_type.is_complex = true;
      info.channels = 1;
    }
  }
  if (chunks.data_bytes != chunks.claimed_data_bytes) {
    layout.warn(fmt::format("the WAV header claims {} bytes of samples, but the file holds {}; all of those are read",
                            format_count(chunks.claimed_data_bytes), format_count(chunks.data_bytes)));
  }
  layout.count_samples(chunks.data_bytes);
  return layout;
}

}  // namespace warpglass::formats
