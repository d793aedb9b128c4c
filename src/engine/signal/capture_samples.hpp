#pragma once

// Captures as the transforms and the scan take them.

#include "formats/captures/capture.hpp"
#include "signal/samples.hpp"
#include "signal/scan/scan_json.hpp"

namespace warpglass {

// Empty for a type that the transforms cannot convert by themselves.
std::optional<dsp::SampleFormat> stored_format_of(const formats::SampleType& type, std::optional<double> zero = {});

// The whole capture. 8-bit and 16-bit integers stay as they are stored, so that a GPU gets fewer bytes.
class CaptureSamples final : public dsp::SampleSource {
 public:
  explicit CaptureSamples(formats::Capture capture);

  dsp::SampleFormat format() const override;
  std::uint64_t count() const override { return capture_.info().samples; }
  Status read(std::uint64_t first, std::span<std::byte> stored) const override;

 private:
  formats::Capture capture_;
  std::optional<dsp::SampleFormat> stored_format_;
};

scan::Input scan_input_of(const formats::Capture& capture, formats::SampleRange range);
scan::Scale scale_of(const formats::Capture& capture);

}  // namespace warpglass
