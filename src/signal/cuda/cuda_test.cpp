// What only a GPU has: its own memory, its limits, and others beside it.

#include <cstring>

#include "signal/places_test.hpp"

namespace warpglass::dsp {
namespace {

const Execution kOnCuda{.device = Device::cuda};
const Execution kOnCpu{.device = Device::cpu};

// Samples in the memory of the last device.
class Resident {
 public:
  explicit Resident(std::span<const std::byte> stored, SampleFormat format = {})
      : device_(must(gpu::devices()).back()),
        buffer_(must(device_.memory().take(stored.size()))),
        samples_(Samples::on_gpu(buffer_.as<void>(), stored.size() / format.sample_bytes(), format,
                                 device_.properties().ordinal)) {
    gpu::Stream stream = must(device_.stream());
    stream.upload(buffer_.as<void>(), stored.data(), stored.size());
    must(stream.wait());
  }
  explicit Resident(const Signal& x) : Resident(std::as_bytes(std::span{x})) {}

  const Samples& samples() const { return samples_; }

 private:
  const gpu::Device& device_;
  gpu::Buffer buffer_;
  Samples samples_;
};

void expect_same_answers(const Samples& x, const Execution& execution, const Samples& on_host) {
  EXPECT_TRUE(agree(must(welch(x, {}, execution)).power, must(welch(on_host, {}, kOnCpu)).power));
  const WignerOptions times{.distribution = Distribution::choi_williams, .time_step = 100};
  EXPECT_TRUE(
      agree(must(wigner(x, times, execution)).density.cells(), must(wigner(on_host, times, kOnCpu)).density.cells()));
  EXPECT_TRUE(
      agree(must(fam(x, {.channels = 8}, execution)).profile, must(fam(on_host, {.channels = 8}, kOnCpu)).profile));
  EXPECT_TRUE(agree(must(rf_dna(x, {}, execution)).features, must(rf_dna(on_host, {}, kOnCpu)).features, 1e-4));
  EXPECT_TRUE(agree(all_of(must(cumulants(x, execution))), all_of(must(cumulants(on_host, kOnCpu))), 1e-4));
}

TEST(Cuda, TakesSamplesWhereTheyLieAndGivesBackItsMemory) {
  SKIP_WITHOUT_KERNELS();
  const Signal x = busy(3001);
  {
    const Resident resident{x};
    EXPECT_EQ(must(cumulants(resident.samples())).ran.device, Device::cuda);
    expect_same_answers(resident.samples().slice(1, 3000), {}, view(x).slice(1, 3000));
    expect_same_answers(resident.samples(), kOnCpu, view(x));

    const auto bytes = std::as_bytes(std::span{x});
    const SampleFormat real_integers{.component = Component::i16, .is_complex = false};
    expect_same_answers(Resident{bytes.first(4000), real_integers}.samples(), {}, {bytes.first(4000), real_integers});

    const gpu::Buffer pinned = must(must(gpu::devices()).front().pinned_memory().take(bytes.size()));
    std::memcpy(pinned.as<void>(), bytes.data(), bytes.size());
    expect_same_answers(std::span{pinned.as<const Complex>(), x.size()}, kOnCuda, view(x));

    const auto misplaced = [&](std::size_t offset, int ordinal) {
      return error_of(cumulants(Samples::on_gpu(resident.samples().address() + offset, 100, {}, ordinal)));
    };
    EXPECT_THAT(misplaced(4, *resident.samples().gpu()), HasSubstr("must be aligned"));
    EXPECT_THAT(misplaced(0, 99), HasSubstr("no such device"));
  }
  for (const gpu::Device& device : must(gpu::devices())) {
    EXPECT_EQ(device.memory().use().lent_bytes, 0);
    EXPECT_EQ(device.pinned_memory().use().lent_bytes, 0);
  }
}

TEST(Cuda, NamesABadSampleInItsOwnMemory) {
  SKIP_WITHOUT_KERNELS();
  Signal x = noise(2000);
  x[1234] = {0, NAN};
  const Resident resident{x};
  EXPECT_EQ(error_of(wigner(resident.samples(), {.time_step = 50})), "sample 1234 is NaN");
  EXPECT_EQ(error_of(welch(resident.samples(), {})), "sample 1234 is NaN");
}

TEST(Cuda, JoinsTheChunksOfEveryDevice) {
  SKIP_WITHOUT_KERNELS();
  const Signal period = busy(70'001);
  Signal x;
  while (x.size() < 2'200'000) x.insert(x.end(), period.begin(), period.end());
  for (const gpu::Device& device : must(gpu::devices())) device.memory().free_spares();

  // Rows that fit a chunk, and rows that do not.
  for (const std::size_t max_rows : {2, 50}) {
    const SpectrogramOptions options{{.length = 256, .overlap = 0}, max_rows, Reduction::max};
    EXPECT_TRUE(agree(must(spectrogram(view(x), options, kOnCuda)).power.cells(),
                      must(spectrogram(view(x), options, kOnCpu)).power.cells()));
  }
  for (const gpu::Device& device : must(gpu::devices()).first(std::min<std::size_t>(3, must(gpu::devices()).size()))) {
    EXPECT_GT(device.memory().use().spare_bytes, 0);
  }
  const Samples two_chunks = view(x).slice(0, 1'100'000);
  EXPECT_TRUE(agree(must(rf_dna(two_chunks, {1, true}, kOnCuda)).features,
                    must(rf_dna(two_chunks, {1, true}, kOnCpu)).features, 1e-4));
  const WignerOptions times{.fft_size = 16, .time_step = 5000, .max_rows = 3};
  EXPECT_TRUE(agree(must(wigner(view(x), times, kOnCuda)).density.cells(),
                    must(wigner(view(x), times, kOnCpu)).density.cells()));
}

TEST(Cuda, TakesEveryProtocolSizeGivenTheSharedMemoryOfAnH100) {
  const test::ScopedVariable shared{"EMULATED_SHARED_KIB", "227"};
  SKIP_WITHOUT_KERNELS();
  if (must(gpu::devices()).front().properties().shared_bytes < 140'000) {
    GTEST_SKIP() << "the device has less, or was made by an earlier test of this process";
  }
  const Signal x = busy(40'000);
  for (const std::size_t size : {4095, 4097, 8191, 8192, 16384}) {
    const WelchOptions options{{.length = size}};
    EXPECT_TRUE(agree(must(welch(view(x), options, kOnCuda)).power, must(welch(view(x), options, kOnCpu)).power))
        << size;
  }
}

TEST(Cuda, StreamsMoreThanItHoldsAndSaysWhenEvenAChunkDoesNotFit) {
  const test::ScopedVariable count{"EMULATED_GPUS", "1"}, memory{"EMULATED_GPU_MIB", "24"};
  SKIP_WITHOUT_KERNELS();
  const gpu::Device& device = must(gpu::devices()).front();
  if (device.properties().memory_bytes > 24 << 20) {
    GTEST_SKIP() << "the device is real, or was made by an earlier test of this process";
  }
  const Signal x(4 << 20, {1, 0});
  const WelchOptions options{{.overlap = 0}};
  const Execution one_thread{.device = Device::cuda, .threads = 1};
  EXPECT_TRUE(agree(must(welch(view(x), options, one_thread)).power, must(welch(view(x), options, kOnCpu)).power));

  const gpu::Buffer taken = must(device.memory().take(20 << 20));
  EXPECT_THAT(error_of(welch(view(x), options, one_thread)),
              testing::ContainsRegex("cannot use CUDA.*(memory|MEMORY)"));
  EXPECT_EQ(device.memory().use().lent_bytes, taken.bytes());
}

TEST(Cuda, LeavesASizeThatDoesNotFitToTheCpuWithANotice) {
  SKIP_WITHOUT_KERNELS();
  const Signal x = busy(40'000);
  const Resident resident{x};
  const WelchOptions options{{.length = 32768}};
  EXPECT_THAT(error_of(welch(resident.samples(), options, kOnCuda)), HasSubstr("32768 points does not fit this GPU"));
  const Spectrum spectrum = must(welch(resident.samples(), options));
  EXPECT_EQ(spectrum.ran.device, Device::cpu);
  EXPECT_THAT(spectrum.ran.notice, HasSubstr("does not fit this GPU"));
  EXPECT_TRUE(agree(spectrum.power, must(welch(view(x), options, kOnCpu)).power));

  const Ran small = must(welch(view(x).slice(0, 2048), {})).ran;
  EXPECT_EQ(small.device, Device::cpu);
  EXPECT_EQ(small.notice, "");
}

}  // namespace
}  // namespace warpglass::dsp
