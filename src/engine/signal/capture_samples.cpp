#include "engine/signal/capture_samples.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "formats/captures/layout.hpp"

namespace warpglass {

std::optional<dsp::SampleFormat> stored_format_of(const formats::SampleType& type, std::optional<double> zero) {
  using Kind = formats::SampleType::Kind;
  if (type.bits > 8 && type.is_big_endian != (std::endian::native == std::endian::big)) return std::nullopt;
  if (type.kind == Kind::floating)
    return type.bits == 32 ? std::optional{dsp::SampleFormat{.is_complex = type.is_complex}} : std::nullopt;
  const bool is_signed = type.kind == Kind::signed_integer;
  if (type.bits != 8 && !(type.bits == 16 && is_signed)) return std::nullopt;
  const float half_range = std::ldexp(1.0F, type.bits - 1);
  const dsp::Component byte = is_signed ? dsp::Component::i8 : dsp::Component::u8;
  return dsp::SampleFormat{type.bits == 8 ? byte : dsp::Component::i16, type.is_complex,
                           static_cast<float>(zero.value_or(is_signed ? 0 : half_range)), 1 / half_range};
}

CaptureSamples::CaptureSamples(formats::Capture capture)
    : capture_(std::move(capture)),
      stored_format_(stored_format_of(capture_.info().sample_type, capture_.layout().zero)) {}

dsp::SampleFormat CaptureSamples::format() const {
  return stored_format_.value_or(dsp::SampleFormat{.is_complex = !capture_.info().is_real()});
}

Status CaptureSamples::read(std::uint64_t first, std::span<std::byte> stored) const {
  const auto start = static_cast<std::int64_t>(first);
  if (stored_format_) return capture_.read_stored(start, {reinterpret_cast<char*>(stored.data()), stored.size()});
  const std::size_t count = stored.size() / format().sample_bytes();
  if (!capture_.info().is_real()) return capture_.read(start, {reinterpret_cast<dsp::Complex*>(stored.data()), count});
  std::vector<dsp::Complex> samples(count);
  if (Status read = capture_.read(start, samples); !read) return read;
  std::transform(samples.begin(), samples.end(), reinterpret_cast<float*>(stored.data()),
                 [](dsp::Complex sample) { return sample.real(); });
  return {};
}

scan::Input scan_input_of(const formats::Capture& capture, formats::SampleRange range) {
  scan::Input input{range.first, range.count, capture.info().is_real(),
                    [capture](std::int64_t first, std::span<dsp::Complex> into) { return capture.read(first, into); }};
  for (const formats::CaptureSegment& segment : capture.info().segments) {
    if (segment.samples.first > range.first && segment.samples.first < range.end())
      input.breaks.push_back(segment.samples.first);
  }
  return input;
}

scan::Scale scale_of(const formats::Capture& capture) {
  return {capture.info().sample_rate_hz,
          [capture](std::int64_t sample) { return capture.info().segment_at(sample).center_hz; }};
}

}  // namespace warpglass
