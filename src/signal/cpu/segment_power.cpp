#include <algorithm>

#include "signal/checks.hpp"
#include "signal/cpu/backend.hpp"
#include "signal/cpu/sample_reader.hpp"
#include "signal/cpu/segment_fft.hpp"

namespace warpglass::dsp::cpu {
namespace {

class SegmentWorker {
 public:
  SegmentWorker(const Samples& samples, const SegmentJob& job, const FftPlan& plan, RowPool& pool, Progress& progress)
      : samples_(samples),
        job_(job),
        kernels_(*plan.kernels),
        pool_(pool),
        progress_(progress),
        reader_(samples, SampleReader::Check::elsewhere),
        fft_(plan, job.window),
        reduced_(padded(job.fft_size)),
        centred_(job.fft_size) {}

  Status operator()(std::uint64_t first, std::size_t count) {
    const std::size_t length = (count - 1) * job_.hop + job_.window.size();
    const auto samples = reader_.view(first * job_.hop, length);
    if (!samples) return samples.error();
    for (std::size_t done = 0; done < count;) {
      const std::size_t in_row = std::min(job_.pooling.row_end(first + done) - first, count) - done;
      reduce_segments(*samples + done * job_.hop, in_row);
      pool_.add(first + done, in_row, centred_);
      done += in_row;
    }
    // Checking last lets the FFTs hide the wait for memory.
    if (auto status = check_values({*samples, length}, samples_.index_in_whole(first * job_.hop)); !status)
      return status;
    return progress_.add(count);
  }

 private:
  Complex mean_of(const Complex* samples) const {
    const RunExtent extent = kernels_.extent(samples, job_.window.size());
    const auto length = static_cast<double>(job_.window.size());
    return {static_cast<float>(extent.pivot_re + extent.sum_re / length),
            static_cast<float>(extent.pivot_im + extent.sum_im / length)};
  }

  void reduce_segments(const Complex* samples, std::size_t count) {
    const Reduction reduction = job_.pooling.reduction;
    std::fill(reduced_.begin(), reduced_.end(), 0.0F);
    for (std::size_t segment = 0; segment < count; ++segment, samples += job_.hop) {
      fft_.reduce_power(samples, job_.detrend ? mean_of(samples) : Complex{}, reduction, reduced_.data());
    }
    centre_and_scale(kernels_, reduced_.data(), finishing_factor(reduction, count), centred_);
  }

  const Samples& samples_;
  const SegmentJob& job_;
  const Kernels& kernels_;
  RowPool& pool_;
  Progress& progress_;
  SampleReader reader_;
  SegmentFft fft_;
  AlignedFloats reduced_;
  AlignedFloats centred_;
};

}  // namespace

Result<Matrix> CpuBackend::segment_power(const Samples& samples, const SegmentJob& job) {
  // A slice stays in the second-level cache between its FFTs and its check, and is few enough for floats to sum.
  constexpr std::size_t kSliceSamples = 24576, kMostSegments = 256, kLongSegment = 65536;
  const std::size_t least_segments = job.fft_size > kLongSegment ? 1 : 4;
  const std::size_t slice = std::clamp(kSliceSamples / job.hop, least_segments, kMostSegments);
  const auto plan = FftPlan::of_size(job.fft_size);
  RowPool pool{job.pooling, job.fft_size};
  progress_.begin_stage(job.pooling.inputs);
  const Status status =
      for_each_slice<SegmentWorker>(job.pooling.inputs, slice, threads_, samples, job, *plan, pool, progress_);
  if (!status) return status.error();
  return pool.matrix();
}

}  // namespace warpglass::dsp::cpu
