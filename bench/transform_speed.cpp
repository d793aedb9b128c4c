// transform_speed TRANSFORM PLACE THREADS SECONDS INPUT OUTPUT
//
// Times a transform of the cf32 samples in INPUT, at the service's defaults, and writes its result to OUTPUT as floats.
// A time is that of the whole call, with the result back on the host. PLACE is `cpu`, or where the samples are for
// CUDA: `pageable`, `pinned` or `resident`. `upload`, `download` and `copy` of INPUT are the floors that a GPU sets.

#include <fmt/format.h>

#include <cstdio>
#include <cstring>
#include <string>

#include "base/files.hpp"
#include "best_time.hpp"
#include "gpu/device.hpp"
#include "signal/cumulants.hpp"
#include "signal/dna.hpp"
#include "signal/fam.hpp"
#include "signal/spectrum.hpp"
#include "signal/wigner.hpp"

namespace warpglass::dsp {
namespace {

using Output = FunctionRef<void(std::span<const float>)>;

template <class T>
T or_exit(Result<T> result) {
  if (result) return std::move(*result);
  fmt::print(stderr, "error: {}\n", result.error().message);
  std::exit(2);
}

void transform(std::string_view name, const Samples& samples, const Execution& execution, Output output) {
  if (name == "welch") return output(or_exit(welch(samples, {}, execution)).power);
  if (name == "fam") {
    const SpectralCorrelation result = or_exit(fam(samples, {.alpha_max = 0.5}, execution));
    output(result.surface.cells());
    return output(result.profile);
  }
  if (name == "dna") {
    const std::vector<double> features = or_exit(rf_dna(samples, {}, execution)).features;
    return output(std::vector<float>(features.begin(), features.end()));
  }
  if (name == "cumulants") {
    const Cumulants c = or_exit(cumulants(samples, execution));
    for (const auto value : {c.c20, c.c21, c.c40, c.c41, c.c42, c.c60, c.c61, c.c62, c.c63}) {
      output(std::array{static_cast<float>(value.real()), static_cast<float>(value.imag())});
    }
    return;
  }
  const WignerOptions options{
      .distribution = name == "cwd" ? Distribution::choi_williams : Distribution::pseudo_wigner_ville,
      .first_time = 128,
      .time_step = 4,
      .times = (samples.count() - 256 + 3) / 4};
  output(or_exit(wigner(samples, options, execution)).density.cells());
}

double time_transform(std::string_view name, const Samples& samples, const Execution& execution, double seconds,
                      const char* path) {
  std::FILE* file = std::fopen(path, "wb");
  if (!file) or_exit(Status{os_error(fmt::format("cannot write {}", path))});
  transform(name, samples, execution,
            [&](std::span<const float> values) { std::fwrite(values.data(), sizeof(float), values.size(), file); });
  std::fclose(file);
  return bench::best_seconds(seconds, [&] { transform(name, samples, execution, [](std::span<const float>) {}); });
}

double measure(std::span<char*> words) {
  const std::string_view name = words[1], place = words[2];
  const Execution execution{.device = place == "cpu" ? Device::cpu : Device::cuda,
                            .threads = std::strtoul(words[3], nullptr, 10)};
  const double seconds = std::strtod(words[4], nullptr);
  const std::string input = or_exit(read_file(words[5]));
  const auto time = [&](const Samples& samples) { return time_transform(name, samples, execution, seconds, words[6]); };
  if (place == "cpu" || place == "pageable") return time({std::as_bytes(std::span{input}), {}});

  const std::size_t bytes = input.size();
  gpu::Stream stream = or_exit(or_exit(gpu::devices()).front().stream());
  const std::span pinned = or_exit(stream.pinned<std::byte>(bytes));
  std::byte* const resident = or_exit(stream.scratch<std::byte>(2 * bytes));
  std::memcpy(pinned.data(), input.data(), bytes);
  const auto upload = [&] {
    stream.upload(resident, pinned.data(), bytes);
    or_exit(stream.wait());
  };
  const auto copy = [&] {
    stream.copy(resident + bytes, resident, bytes);
    or_exit(stream.wait());
  };
  const auto download = [&] {
    stream.download(pinned.data(), resident, bytes);
    or_exit(stream.wait());
  };
  upload();
  if (name == "download") return bench::best_seconds(seconds, download);
  if (name == "upload") return bench::best_seconds(seconds, upload);
  if (name == "copy") return bench::best_seconds(seconds, copy);
  return time(place == "pinned" ? Samples{pinned, {}} : Samples::on_gpu(resident, bytes / sizeof(Complex), {}, 0));
}

}  // namespace
}  // namespace warpglass::dsp

int main(int count, char** words) {
  if (count != 7) {
    fmt::print(stderr, "Usage: transform_speed TRANSFORM PLACE THREADS SECONDS INPUT OUTPUT\n");
    return 2;
  }
  fmt::print("{}\n", warpglass::dsp::measure({words, 7}));
}
