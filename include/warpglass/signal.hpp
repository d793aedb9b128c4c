#pragma once

// The signal engine. signal.h describes each option; here too, zero or empty is its default.

#include <complex>
#include <cstdint>
#include <vector>

#include "warpglass/error.hpp"
#include "warpglass/signal.h"
#include "warpglass/view.hpp"

namespace warpglass {
inline namespace v1 {
namespace signal {

// Samples that lie elsewhere, and must stay there while this is used.
class Samples {
 public:
  // A vector, an array, a span or a View, of std::complex<float>, float or std::int16_t.
  template <class Container, class = decltype(std::data(std::declval<const Container&>()))>
  Samples(const Container& samples, double sample_rate_hz = 1)
      : Samples(std::data(samples), std::size(samples), type_of(std::data(samples)), sample_rate_hz) {}
  // Of any type that signal.h names, such as "ci16".
  Samples(const void* data, std::size_t count, std::string type, double sample_rate_hz = 1) : type_(std::move(type)) {
    samples_.data = data;
    samples_.count = count;
    samples_.sample_rate_hz = sample_rate_hz;
  }

  // An integer stands for (stored - zero) * scale.
  Samples scaled(double zero, double scale) const {
    Samples copy = *this;
    copy.samples_.zero = zero;
    copy.samples_.scale = scale;
    return copy;
  }
  // They are in the memory of this CUDA device, written by this cudaStream_t.
  Samples on_gpu(int ordinal, void* stream = nullptr) const {
    Samples copy = *this;
    copy.samples_.is_on_gpu = 1;
    copy.samples_.gpu = ordinal;
    copy.samples_.stream = stream;
    return copy;
  }

  warpglass_samples native() const {
    warpglass_samples samples = samples_;
    samples.type = type_.c_str();
    return samples;
  }

 private:
  static const char* type_of(const std::complex<float>*) { return "cf32"; }
  static const char* type_of(const float*) { return "f32"; }
  static const char* type_of(const std::int16_t*) { return "i16"; }

  warpglass_samples samples_ = detail::default_options<warpglass_samples>();
  std::string type_;
};

struct Execution {
  std::string device{};  // "auto", "cpu" or "cuda"
  std::size_t threads = 0;
};

struct Axis : warpglass_axis {
  double operator[](std::size_t index) const { return first + step * static_cast<double>(index); }
};

// What a transform gives. Copies share the values.
class Plane {
 public:
  // Takes ownership.
  explicit Plane(warpglass_plane* plane) : plane_(plane, warpglass_plane_free) {}

  Axis rows() const { return {plane_->rows}; }
  Axis columns() const { return {plane_->columns}; }
  // Row after row, in the memory of `gpu()` if there is one.
  float* data() const { return plane_->values; }
  std::optional<int> gpu() const { return plane_->is_on_gpu != 0 ? std::optional<int>(plane_->gpu) : std::nullopt; }

  // These throw for values on a GPU, and for a row that there is not.
  View<float> values() const& {
    if (gpu()) throw Error(WARPGLASS_BAD_INPUT, "the values are on a GPU; copy them from data()");
    return {data(), rows().count * columns().count};
  }
  View<float> row(std::size_t index) const& {
    if (index >= rows().count) throw Error(WARPGLASS_BAD_INPUT, "there is no row " + std::to_string(index));
    return {values().data() + index * columns().count, columns().count};
  }
  // The values of a temporary would dangle.
  View<float> values() const&& = delete;
  View<float> row(std::size_t index) const&& = delete;

  Plane profile() const {
    if (!plane_->profile) throw Error(WARPGLASS_BAD_INPUT, "only a spectral correlation has a profile");
    return Plane({plane_, plane_->profile});
  }
  bool ran_on_gpu() const { return plane_->ran_on_gpu != 0; }
  std::string notice() const { return plane_->notice; }

 private:
  explicit Plane(std::shared_ptr<const warpglass_plane> plane) : plane_(std::move(plane)) {}

  std::shared_ptr<const warpglass_plane> plane_;
};

struct SpectrumOptions {
  std::size_t fft_size = 0;
  std::size_t segment = 0;
  std::size_t hop = 0;
  std::string window{};
  std::string detrend{};
  std::string scaling{};
  bool is_two_sided = false;
  std::string average{};  // of psd
  std::size_t rows = 0;   // of spectrogram
  std::string reduce{};

  warpglass_spectrum_options native() const {
    using detail::or_null;
    auto options = detail::default_options<warpglass_spectrum_options>();
    options.fft_size = fft_size;
    options.segment = segment;
    options.hop = hop;
    options.window = or_null(window);
    options.detrend = or_null(detrend);
    options.scaling = or_null(scaling);
    options.is_two_sided = is_two_sided ? 1 : 0;
    options.average = or_null(average);
    options.rows = rows;
    options.reduce = or_null(reduce);
    return options;
  }
};

struct WignerOptions {
  std::size_t fft_size = 0;
  std::string window{};
  std::size_t max_lag = 0;
  std::size_t smoothing = 0;
  double sigma = 0;  // of cwd
  std::size_t step = 0;
  std::size_t rows = 0;
  std::string reduce{};

  warpglass_wigner_options native() const {
    auto options = detail::default_options<warpglass_wigner_options>();
    options.fft_size = fft_size;
    options.window = detail::or_null(window);
    options.max_lag = max_lag;
    options.smoothing = smoothing;
    options.sigma = sigma;
    options.step = step;
    options.rows = rows;
    options.reduce = detail::or_null(reduce);
    return options;
  }
};

struct FamOptions {
  std::size_t fft_size = 0;
  std::size_t hop = 0;
  bool is_conjugate = false;
  bool is_coherence = false;
  double alpha_max = 0;
  std::size_t rows = 0;

  warpglass_fam_options native() const {
    auto options = detail::default_options<warpglass_fam_options>();
    options.fft_size = fft_size;
    options.hop = hop;
    options.is_conjugate = is_conjugate ? 1 : 0;
    options.is_coherence = is_coherence ? 1 : 0;
    options.alpha_max = alpha_max;
    options.rows = rows;
    return options;
  }
};

struct DnaOptions {
  std::size_t regions = 0;
  bool is_normalised = false;

  warpglass_dna_options native() const {
    auto options = detail::default_options<warpglass_dna_options>();
    options.regions = regions;
    options.is_normalised = is_normalised ? 1 : 0;
    return options;
  }
};

struct CumulantOptions {
  bool is_normalised = false;
  double noise_power = 0;

  warpglass_cumulant_options native() const {
    auto options = detail::default_options<warpglass_cumulant_options>();
    options.is_normalised = is_normalised ? 1 : 0;
    options.noise_power = noise_power;
    return options;
  }
};

struct ScanOptions {
  std::size_t max_bursts = 0;

  warpglass_scan_options native() const {
    auto options = detail::default_options<warpglass_scan_options>();
    options.max_bursts = max_bursts;
    return options;
  }
};

struct Cumulants {
  std::complex<double> mean, c20, c21, c40, c41, c42, c60, c61, c62, c63;
};

struct Burst {
  std::int64_t start = 0;
  std::int64_t count = 0;
  double center_hz = 0;
  double bandwidth_hz = 0;
  double snr_db = 0;
  std::optional<double> symbol_rate_hz;
  std::string modulation;
  double confidence = 0;
};

struct Scan {
  std::vector<Burst> bursts;
  bool is_complete = true;
};

}  // namespace signal

namespace detail {

template <class Result, class Native, class Options>
Result transformed(warpglass_status (&transform)(const warpglass_samples*, const Native*, const warpglass_execution*,
                                                 Result*),
                   const signal::Samples& samples, const Options& options, const signal::Execution& execution) {
  const warpglass_samples input = samples.native();
  const Native wanted = options.native();
  auto place = default_options<warpglass_execution>();
  place.device = or_null(execution.device);
  place.threads = execution.threads;
  Result result{};
  check(transform(&input, &wanted, &place, &result));
  return result;
}

}  // namespace detail

namespace signal {

inline Plane psd(const Samples& samples, const SpectrumOptions& options = {}, const Execution& execution = {}) {
  return Plane(detail::transformed(warpglass_signal_psd, samples, options, execution));
}
inline Plane spectrogram(const Samples& samples, const SpectrumOptions& options = {}, const Execution& execution = {}) {
  return Plane(detail::transformed(warpglass_signal_spectrogram, samples, options, execution));
}
inline Plane wvd(const Samples& samples, const WignerOptions& options = {}, const Execution& execution = {}) {
  return Plane(detail::transformed(warpglass_signal_wvd, samples, options, execution));
}
inline Plane cwd(const Samples& samples, const WignerOptions& options = {}, const Execution& execution = {}) {
  return Plane(detail::transformed(warpglass_signal_cwd, samples, options, execution));
}
inline Plane fam(const Samples& samples, const FamOptions& options = {}, const Execution& execution = {}) {
  return Plane(detail::transformed(warpglass_signal_fam, samples, options, execution));
}
inline Plane dna(const Samples& samples, const DnaOptions& options = {}, const Execution& execution = {}) {
  return Plane(detail::transformed(warpglass_signal_dna, samples, options, execution));
}

inline Cumulants cumulants(const Samples& samples, const CumulantOptions& options = {},
                           const Execution& execution = {}) {
  const warpglass_cumulants all = detail::transformed(warpglass_signal_cumulants, samples, options, execution);
  const auto of = [](warpglass_complex value) { return std::complex<double>(value.real, value.imaginary); };
  return {of(all.mean), of(all.c20), of(all.c21), of(all.c40), of(all.c41),
          of(all.c42),  of(all.c60), of(all.c61), of(all.c62), of(all.c63)};
}

inline Scan scan(const Samples& samples, const ScanOptions& options = {}, const Execution& execution = {}) {
  const detail::Owned<warpglass_scan, warpglass_scan_free> found(
      detail::transformed(warpglass_signal_scan, samples, options, execution));
  Scan result;
  for (const warpglass_burst* each : View(found->bursts, found->burst_count)) {
    result.bursts.push_back({each->start, each->count, each->center_hz, each->bandwidth_hz, each->snr_db,
                             detail::unless_nan(each->symbol_rate_hz), each->modulation, each->confidence});
  }
  result.is_complete = found->is_complete != 0;
  return result;
}

}  // namespace signal
}  // namespace v1
}  // namespace warpglass
