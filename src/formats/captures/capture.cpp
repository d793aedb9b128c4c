#include "formats/captures/capture.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>

#include "base/function_ref.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "formats/captures/archive.hpp"
#include "formats/captures/layout.hpp"
#include "formats/captures/names.hpp"

namespace warpglass::formats {
namespace {

// Small enough to stay in a core's cache between being read and being converted.
constexpr std::int64_t kFrameBlockBytes = 128 << 10;
constexpr std::size_t kSniffedBytes = 512;

Result<CaptureLayout> read_by_content(const Region& file, const std::string& path, const CaptureOptions& options) {
  const NameFacts named = facts_in_name(path);
  const auto raw_type = options.sample_type ? options.sample_type : named.sample_type;
  const std::string start = file.bytes(0, kSniffedBytes);
  if (is_wav(start)) return read_wav(file, named.is_audio, options);
  if (is_blue(start)) return read_blue(file, path, options);
  if (is_archive(start) && !raw_type) return read_sigmf_archive(file, options);
  if (start.empty()) return Error{"the file is empty"};
  if (!raw_type && lowercased(path).ends_with(".wav")) return Error{"it does not start as a WAV file does"};
  if (!raw_type && path.ends_with(".sigmf")) return Error{"it is not a tar archive, as a .sigmf file must be"};
  return read_raw(file, raw_type);
}

Result<CaptureLayout> read_one_file(const Region& file, const std::string& path, const CaptureOptions& options) {
  // Samples can begin with any bytes, so a raw file is compressed only if its name says so.
  const bool is_raw = unpacked_name(path) == path && (options.sample_type || facts_in_name(path).sample_type);
  if (is_raw || !is_compressed(file.bytes(0, kSniffedBytes))) {
    auto layout = read_by_content(file, path, options);
    const bool is_on_disk = layout && layout->info.format != CaptureFormat::sigmf && is_regular_file(path);
    if (is_on_disk && layout->data_path.empty()) layout->data_path = path;
    return layout;
  }
  std::vector<Error> warnings;
  const auto unpacked = decompressed(file, options.most_unpacked_bytes, warnings);
  if (!unpacked) return unpacked.error();
  auto layout = read_by_content(*unpacked, path, options);
  if (layout) layout->info.warnings.insert(layout->info.warnings.begin(), warnings.begin(), warnings.end());
  if (!layout && !warnings.empty()) return warnings[0];
  return layout;
}

Result<CaptureLayout> read_any(const std::string& path, const CaptureOptions& options) {
  if (path.ends_with(kSigmfCollection)) return read_sigmf_collection(path, options);
  if (path.ends_with(kSigmfMeta) || (path.ends_with(kSigmfData) && !options.sample_type))
    return read_sigmf_pair(path.substr(0, path.size() - kSigmfMeta.size()), options);
  const auto file = open_region(path, options);
  if (file) return read_one_file(*file, path, options);
  // A SigMF recording also goes by the name that its two files share.
  if (open_region(path + std::string{kSigmfMeta}, options)) return read_sigmf_pair(path, options);
  return file.error();
}

Status check_options(const CaptureInfo& info, const CaptureOptions& options) {
  if (options.sample_type && info.format != CaptureFormat::raw && *options.sample_type != info.sample_type) {
    return Error{fmt::format("its header says that the samples are {}", info.sample_type.name()),
                 "leave out --format, which is for raw files"};
  }
  if (options.channel >= info.channels) {
    return Error{fmt::format("it has no channel {}", *options.channel),
                 fmt::format("it has {}, numbered from 0", info.channels)};
  }
  if (options.sample_rate_hz && !(std::isfinite(*options.sample_rate_hz) && *options.sample_rate_hz > 0))
    return Error{"the sample rate must be above 0"};
  if (options.zero && info.sample_type.kind == SampleType::Kind::floating)
    return Error{"its samples are floating point", "leave out --zero, which is for integers"};
  if (!options.recording.empty() && info.recordings.empty())
    return Error{"it is one recording", "leave out --recording, which is for archives and collections"};
  if (options.verify_hash && info.format != CaptureFormat::sigmf) return Error{"only SigMF has a hash to verify"};
  if (info.samples == 0) return Error{"it holds no samples"};
  return {};
}

// The user's word comes first, then the header's, then the name's.
void complete(CaptureLayout& layout, const NameFacts& named, const CaptureOptions& options) {
  CaptureInfo& info = layout.info;
  layout.channel = options.channel.value_or(0);
  layout.zero = options.zero;
  if (!info.sample_rate_hz) info.sample_rate_hz = named.sample_rate_hz;
  if (options.sample_rate_hz) info.sample_rate_hz = options.sample_rate_hz;
  if (info.segments.empty()) info.segments.emplace_back();
  if (info.segments.size() == 1) {
    CaptureSegment& only = info.segments[0];
    // The tuning in the name of demodulated audio is not where its frequencies lie.
    if (!only.center_hz && !info.is_real()) only.center_hz = named.center_hz;
    if (only.started.empty()) only.started = named.started;
  }
  std::int64_t end = info.samples;
  // NOLINTNEXTLINE(modernize-loop-convert): clang-tidy 14 cannot parse the reverse view that it asks for.
  for (auto segment = info.segments.rbegin(); segment != info.segments.rend(); ++segment) {
    if (options.center_hz) segment->center_hz = options.center_hz;
    segment->samples.count = end - segment->samples.first;
    end = segment->samples.first;
  }
  if (info.channels > 1 && !options.channel && !named.is_audio && info.format != CaptureFormat::wav)
    layout.warn(fmt::format("it has {} channels, and channel 0 is the one read", info.channels),
                "choose with --channel");
}

// Visits the chosen channel's first byte in each block of frames, with the count of samples before and in the block.
Status for_each_block(const CaptureLayout& layout, std::int64_t first, std::size_t count,
                      FunctionRef<void(const char*, std::size_t, std::size_t)> visit) {
  if (first < 0 || first > layout.info.samples || count > static_cast<std::size_t>(layout.info.samples - first))
    return Error{fmt::format("the capture has only {}", count_of(layout.info.samples, "sample", "samples"))};
  const std::int64_t frame = layout.frame_bytes();
  const std::int64_t end = first + static_cast<std::int64_t>(count);
  const std::int64_t most = std::max<std::int64_t>(kFrameBlockBytes / frame, 1);
  const auto block = std::make_unique_for_overwrite<char[]>(std::min(most, end - first) * frame);
  for (std::int64_t at = first; at < end;) {
    const auto next =
        std::upper_bound(layout.extents.begin(), layout.extents.end(), at,
                         [](std::int64_t sample, const Extent& extent) { return sample < extent.first_sample; });
    const Extent& extent = *std::prev(next);
    const std::int64_t stop = std::min({end, at + most, next == layout.extents.end() ? end : next->first_sample});
    const std::span bytes{block.get(), static_cast<std::size_t>((stop - at) * frame)};
    if (Status status = layout.data.read(extent.offset + (at - extent.first_sample) * frame, bytes); !status)
      return status;
    visit(block.get() + layout.channel * layout.info.sample_type.bytes(), at - first, stop - at);
    at = stop;
  }
  return {};
}

}  // namespace

void CaptureLayout::count_samples(std::int64_t bytes) {
  info.samples = bytes / frame_bytes();
  if (const std::int64_t left = bytes % frame_bytes(); left != 0)
    warn(fmt::format("it ends within a sample, so the last {} left out", count_of(left, "byte is", "bytes are")));
}

const CaptureSegment& CaptureInfo::segment_at(std::int64_t sample) const {
  const auto next =
      std::upper_bound(segments.begin() + 1, segments.end(), sample,
                       [](std::int64_t at, const CaptureSegment& segment) { return at < segment.samples.first; });
  return *std::prev(next);
}

Result<Capture> Capture::open(const std::string& path, const CaptureOptions& options) {
  auto layout = read_any(path, options);
  const Status status = layout ? check_options(layout->info, options) : layout.error();
  if (!status) return contains(status.error().message, path) ? status.error() : status.error().while_doing(path);
  complete(*layout, facts_in_name(path), options);
  return Capture{std::make_shared<const CaptureLayout>(std::move(*layout))};
}

const CaptureInfo& Capture::info() const { return layout_->info; }

Status Capture::read(std::int64_t first, std::span<std::complex<float>> into) const {
  const SampleType& type = info().sample_type;
  Status status =
      for_each_block(*layout_, first, into.size(), [&](const char* bytes, std::size_t done, std::size_t count) {
        convert_samples(type, layout_->zero, bytes, layout_->frame_bytes(), into.subspan(done, count));
      });
  if (!status || type.kind != SampleType::Kind::floating) return status;
  const auto bad = std::find_if(into.begin(), into.end(), [](std::complex<float> sample) {
    return !std::isfinite(sample.real()) || !std::isfinite(sample.imag());
  });
  if (bad == into.end()) return {};
  return Error{fmt::format("sample {} is NaN or infinite", first + (bad - into.begin())),
               fmt::format("check that the samples really are {}, or choose a range without it", type.name())};
}

Status Capture::read_stored(std::int64_t first, std::span<char> into) const {
  const std::size_t size = info().sample_type.bytes();
  const auto frame = static_cast<std::size_t>(layout_->frame_bytes());
  return for_each_block(*layout_, first, into.size() / size,
                        [&](const char* bytes, std::size_t done, std::size_t count) {
                          const std::size_t run = frame == size ? count : 1;
                          for (std::size_t index = 0; index < count; index += run)
                            std::memcpy(into.data() + (done + index) * size, bytes + index * frame, run * size);
                        });
}

bool is_capture_name(std::string_view path) {
  const std::string name = lowercased(unpacked_name(path));
  if (name.ends_with(kSigmfData)) return false;
  constexpr std::array<std::string_view, 8> kSuffixes{kSigmfMeta, kSigmfCollection, ".sigmf", ".sigmf.zip",
                                                      ".wav",     ".rf64",          ".blue",  ".cdif"};
  return facts_in_name(path).sample_type ||
         std::any_of(kSuffixes.begin(), kSuffixes.end(),
                     [&](std::string_view suffix) { return name.ends_with(suffix); });
}

}  // namespace warpglass::formats
