#pragma once

#include <array>
#include <memory>
#include <vector>

#include "base/enum_names.hpp"
#include "formats/captures/sample_type.hpp"

namespace warpglass::formats {

enum class CaptureFormat : std::uint8_t { sigmf, raw, wav, blue };
constexpr auto enum_names(CaptureFormat) { return std::array{"sigmf", "raw", "wav", "blue"}; }

// What the user knows. It overrides what the file and its name say.
struct CaptureOptions {
  std::optional<SampleType> sample_type;  // of a raw file
  std::optional<double> sample_rate_hz;
  std::optional<double> center_hz;
  std::optional<double> zero;          // the stored integer that means 0, such as 127.4 for an RTL-SDR
  std::optional<std::size_t> channel;  // in a stereo WAV, it asks for real audio instead of I/Q
  std::string recording;               // which of an archive or a collection, by name
  bool verify_hash = false;

  // When set, paths are relative to this folder, and every file that is opened, also for a collection or a dataset's
  // name, must be a regular file under it once links are resolved.
  std::string root;
  // Compressed files and pipes are unpacked into a nameless temporary file.
  std::int64_t most_unpacked_bytes = std::int64_t{64} << 30;
};

// Samples are numbered from the file's first, whatever SigMF's core:offset says.
struct SampleRange {
  std::int64_t first = 0;
  std::int64_t count = 0;

  std::int64_t end() const { return first + count; }
  bool operator==(const SampleRange&) const = default;
};

// A stretch with one tuning and no known loss of samples.
struct CaptureSegment {
  SampleRange samples;
  std::optional<double> center_hz;
  std::string started;           // ISO 8601, or empty
  std::int64_t lost_before = 0;  // samples
};

struct Annotation {
  SampleRange samples;
  std::optional<double> lower_hz;  // radio frequencies where the segment has a centre, else baseband
  std::optional<double> upper_hz;
  std::string label;
  std::string comment;
};

struct CaptureInfo {
  CaptureFormat format = CaptureFormat::raw;
  SampleType sample_type;
  std::int64_t samples = 0;  // in each channel
  std::size_t channels = 1;
  std::optional<double> sample_rate_hz;
  std::vector<CaptureSegment> segments;  // at least one; in order, and they cover the samples
  std::vector<Annotation> annotations;
  std::string description;
  std::vector<std::string> recordings;  // all those of an archive or a collection
  std::vector<Error> warnings;

  bool is_real() const { return !sample_type.is_complex; }
  const CaptureSegment& segment_at(std::int64_t sample) const;
};

struct CaptureLayout;

// A file of samples: SigMF (a pair, an archive or a collection), WAV, RF64, BLUE or raw, perhaps compressed. Copies
// share the open file, and any number of threads may read at once.
class Capture {
 public:
  // "-" is standard input, unless there is a root.
  static Result<Capture> open(const std::string& path, const CaptureOptions& options = {});

  const CaptureInfo& info() const;
  // Integers are scaled into [-1, 1), and real samples get a Q of 0. Fails on NaN or infinity, and names the sample.
  Status read(std::int64_t first, std::span<std::complex<float>> into) const;
  // The bytes of the chosen channel's samples as `info().sample_type` stores them.
  Status read_stored(std::int64_t first, std::span<char> into) const;

  // For the writer of annotations.
  const CaptureLayout& layout() const { return *layout_; }

 private:
  explicit Capture(std::shared_ptr<const CaptureLayout> layout) : layout_(std::move(layout)) {}

  std::shared_ptr<const CaptureLayout> layout_;
};

// Whether the name alone marks a capture, for listing a folder. Of a SigMF pair, only the metadata's does.
bool is_capture_name(std::string_view path);

// `start` and `length` are counts of samples ("48000", "2e6", "250k") or times ("1.5s", "20ms"), which need a sample
// rate. Empty means from the first and to the last. A length that passes the end is cut; a start that does is an error.
Result<SampleRange> select_samples(const CaptureInfo& info, std::string_view start, std::string_view length);

// "2.4M", "250k", "1e6", "433.92MHz", "2Msps".
Result<double> parse_frequency(std::string_view text);

}  // namespace warpglass::formats
