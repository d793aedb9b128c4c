#pragma once

// What each format's reader works out: where the samples lie, and what is known about them.

#include "formats/captures/region.hpp"

namespace warpglass::formats {

// From this sample to the next extent's, frames follow each other without a header between.
struct Extent {
  std::int64_t first_sample = 0;
  std::int64_t offset = 0;
};

struct CaptureLayout {
  CaptureInfo info;
  Region data;
  std::vector<Extent> extents{Extent{}};
  std::size_t channel = 0;
  std::optional<double> zero;

  std::string data_path;          // empty unless `data` is the whole of a file, as it lies on disk
  std::string metadata;           // SigMF's JSON
  std::string metadata_path;      // empty unless that is a plain file
  std::int64_t index_offset = 0;  // what annotations add to a sample's number

  // One sample of each channel.
  std::int64_t frame_bytes() const { return static_cast<std::int64_t>(info.sample_type.bytes() * info.channels); }
  void warn(std::string message, std::string fix = {}) {
    info.warnings.push_back({std::move(message), std::move(fix)});
  }
  // Counts the samples in so many bytes, with a warning when they end within one.
  void count_samples(std::int64_t bytes);
};

inline constexpr std::string_view kSigmfMeta = ".sigmf-meta";
inline constexpr std::string_view kSigmfData = ".sigmf-data";
inline constexpr std::string_view kSigmfCollection = ".sigmf-collection";

// `base` is the path without a SigMF suffix.
Result<CaptureLayout> read_sigmf_pair(const std::string& base, const CaptureOptions& options);
Result<CaptureLayout> read_sigmf_collection(const std::string& path, const CaptureOptions& options);
Result<CaptureLayout> read_sigmf_archive(const Region& archive, const CaptureOptions& options);

bool is_wav(std::string_view start);
Result<CaptureLayout> read_wav(const Region& file, bool is_named_audio, const CaptureOptions& options);

inline bool is_blue(std::string_view start) { return start.starts_with("BLUEEEEI") || start.starts_with("BLUEIEEE"); }
Result<CaptureLayout> read_blue(const Region& file, const std::string& path, const CaptureOptions& options);

Result<CaptureLayout> read_raw(const Region& file, const std::optional<SampleType>& type);

}  // namespace warpglass::formats
