#pragma once

#include <vector>

#include "signal/samples.hpp"

namespace warpglass::dsp {

// The analytic signal of real samples.
class AnalyticSignal final : public SampleSource {
 public:
  // Up to this length it comes from one FFT of the whole record, as scipy.signal.hilbert's does. A longer record
  // streams through a filter that differs from that only within 0.001 of the sample rate of 0 and of half of it.
  static constexpr std::uint64_t kLongestWhole = std::uint64_t{1} << 20;

  static Result<AnalyticSignal> of(const Samples& real);

  // Valid while this stays in its place.
  Samples samples() const { return whole_.empty() ? Samples{*this} : Samples{std::span<const Complex>{whole_}}; }

  SampleFormat format() const override { return {}; }
  std::uint64_t count() const override { return real_.count(); }
  Status read(std::uint64_t first, std::span<std::byte> stored) const override;

 private:
  explicit AnalyticSignal(const Samples& real) : real_(real) {}

  Samples real_;
  std::vector<Complex> whole_;
  std::vector<float> response_;  // of the filter, for each bin of a block
};

}  // namespace warpglass::dsp
