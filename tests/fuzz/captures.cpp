// Radio captures and arrays. Each part is a file: a line with its name, and then its bytes. The first is opened, as its
// name suggests. After that name may come a start, a length, a channel and a recording.

#include <cmath>

#include "base/text.hpp"
#include "formats/arrays/capture_channels.hpp"
#include "formats/arrays/named_numbers.hpp"
#include "formats/captures/annotate.hpp"
#include "formats/captures/layout.hpp"
#include "fuzz/checks.hpp"
#include "fuzz/targets.hpp"
#include "support/environment.hpp"

namespace warpglass::fuzz {
namespace {

using formats::Capture;
using formats::CaptureInfo;

constexpr std::int64_t kMostSamplesRead = 4096;

void require_sound_info(const CaptureInfo& info) {
  require(info.samples > 0 && info.channels > 0, "a capture has samples");
  const double rate = info.sample_rate_hz.value_or(1);
  require(std::isfinite(rate) && rate > 0, "a sample rate is above 0");
  std::int64_t covered = 0;
  for (const formats::CaptureSegment& segment : info.segments) {
    require(segment.samples.first == covered && segment.samples.count >= 0, "segments follow each other");
    require(segment.lost_before >= 0 && std::isfinite(segment.center_hz.value_or(0)), "a segment is in range");
    covered = segment.samples.end();
  }
  require(covered == info.samples, "segments cover the samples");
  for (const formats::Annotation& note : info.annotations) {
    require(note.samples.first >= 0 && note.samples.count >= 0 && note.samples.end() <= info.samples,
            "an annotation lies within the samples");
  }
}

void require_readable(const Capture& capture, formats::SampleRange range) {
  const formats::SampleType type = capture.info().sample_type;
  const auto count = static_cast<std::size_t>(std::min(range.count, kMostSamplesRead));
  std::vector<char> stored(count * type.bytes());
  test::must(capture.read_stored(range.first, stored));
  std::vector<std::complex<float>> samples(count);
  require(is_accepted(capture.read(range.first, samples)) || type.kind == formats::SampleType::Kind::floating,
          "any integers can be read");
}

void require_annotatable(const Capture& capture, const std::string& path) {
  const auto annotated = formats::annotated_metadata(capture, path, {{{.samples = {0, 1}, .label = "burst"}}});
  // What was there is kept as it was written, NaN and all.
  const std::string& before = capture.layout().metadata;
  if (is_accepted(annotated) && (before.empty() || is_json(before))) require_json(annotated->json);
}

void require_sound_array(const Result<formats::NumberArray>& array) {
  if (!is_accepted(array)) return;
  require(array->floats.size() == array->rows * array->columns * (array->is_complex ? 2 : 1), "an array has its shape");
}

}  // namespace

void try_captures(std::string_view input) {
  const test::TemporaryDirectory folder;
  for (std::string_view part : parts_of(input)) {
    std::string_view line = take_until(part, '\n');
    folder.write(tame_name(take_until(line, ' ')), part);
  }
  std::string_view asked = take_until(input, '\n');
  const std::string path = folder.path(tame_name(take_until(asked, ' ')));
  if (contains(path, "/sensors"))
    return static_cast<void>(is_accepted(formats::read_named_numbers(path, "sensor", "east")));
  if (formats::is_number_array_name(path)) return require_sound_array(formats::read_number_array(path));

  const std::string_view start = take_until(asked, ' ');
  const std::string_view length = take_until(asked, ' ');
  // The root keeps a collection from naming any other file of this machine.
  formats::CaptureOptions options{.root = folder.path(), .most_unpacked_bytes = 1 << 20};
  if (!asked.empty()) options.channel = take_number(asked);
  options.recording = asked;
  const auto capture = Capture::open(path, options);
  if (!is_accepted(capture)) return;
  require_sound_info(capture->info());
  if (const auto range = formats::select_samples(capture->info(), start, length); is_accepted(range))
    require_readable(*capture, *range);
  require_annotatable(*capture, folder.path("annotated.sigmf-meta"));
  const auto channels = formats::read_capture_channels({&path, 1}, options, start, length, 2 * kMostSamplesRead);
  if (is_accepted(channels)) require_sound_array(channels->samples);
}

}  // namespace warpglass::fuzz
