#include <algorithm>

#include "signal/cpu/backend.hpp"
#include "signal/cpu/sample_reader.hpp"
#include "signal/cpu/segment_fft.hpp"

namespace warpglass::dsp::cpu {
namespace {

// What the tiles of one job share.
struct TileLayout {
  TileLayout(const WignerJob& job, std::size_t lanes)
      : lags(padded(job.lags())),
        reach(lags / 2 + job.smoothing),
        stride(std::min<std::uint64_t>(job.time_step, 2 * (reach + kHalfSampleTaps) + 1)),
        times(times_in_tile(job)),
        lag_weights(lags),
        time_weights(job.smoothing > 0 ? lags * (job.smoothing + 1) : 0) {
    std::copy(job.lag_weights.begin(), job.lag_weights.end(), lag_weights.begin());
    if (job.smoothing == 0) return;
    for (std::size_t lag = 0; lag < job.lags(); ++lag) {
      float* weights = &time_weights[lag / lanes * lanes * (job.smoothing + 1) + lag % lanes];
      for (std::size_t distance = 0; distance <= job.smoothing; ++distance) {
        weights[distance * lanes] = job.time_weights[distance * job.lags() + lag];
      }
    }
  }

  // Enough that the margins cost little, and few enough that a tile stays in the cache.
  std::size_t times_in_tile(const WignerJob& job) const {
    const std::size_t samples = job.smoothing > 0 ? 256 : 1024;
    return std::clamp<std::size_t>(samples / stride, 16, 128) / 4 * 4;
  }
  std::size_t samples_of(std::size_t tile_times) const { return padded((tile_times - 1) * stride + 2 * reach + 1); }

  std::size_t lags;
  std::size_t reach;   // of a time, in samples to either side
  std::size_t stride;  // times that are far apart are brought together until their surroundings touch
  std::size_t times;
  AlignedFloats lag_weights;
  AlignedFloats time_weights;
};

class WignerWorker {
 public:
  WignerWorker(const Samples& samples, const WignerJob& job, const TileLayout& layout, const FftPlan& plan,
               RowPool& pool, Progress& progress)
      : samples_(samples),
        job_(job),
        layout_(layout),
        plan_(plan),
        kernels_(*plan.kernels),
        pool_(pool),
        progress_(progress),
        direct_(job.pooling.per_row == 1 && job.fft_size % (2 * kMostLanes) == 0),
        gathered_(layout.samples_of(layout.times) + 2 * kHalfSampleTaps),
        half_samples_(8 * layout.samples_of(layout.times)),
        folded_(4 * (padded(job.fft_size) + 2 * kMostLanes)),
        rows_(direct_ ? 0 : layout.times * padded(job.fft_size)),
        centred_(job.fft_size) {
    scratch_.fit(plan);
    if (job.smoothing == 0) return;
    const std::size_t width = 2 * job.smoothing + 1;
    products_.resize(2 * kMostLanes * (layout.times * std::min(layout.stride, width) + width));
    smoothed_.resize(2 * layout.lags * layout.times);
  }

  Status operator()(std::uint64_t first, std::size_t count) {
    if (auto status = gather(first, count); !status) return status;
    const std::size_t length = 2 * layout_.samples_of(count);
    float* const re = half_samples_.data();
    float* const im = re + length;
    kernels_.interpolate(&gathered_[kHalfSampleTaps], length / 2, re, im);
    for_each_piece(first, count, [&](const Piece& piece) { clear_outside_record(piece, re, im, length); });
    kernels_.reverse(re, length, re + 2 * length);
    kernels_.reverse(im, length, im + 2 * length);

    kernels_.wigner_tile(plan_, scratch_,
                         {.re = re,
                          .im = im,
                          .reversed_re = re + 2 * length,
                          .reversed_im = im + 2 * length,
                          .half_samples = length,
                          .first_centre = 2 * layout_.reach,
                          .stride = layout_.stride,
                          .times = count,
                          .lags = layout_.lags,
                          .lag_weights = layout_.lag_weights.data(),
                          .smoothing = job_.smoothing,
                          .time_weights = layout_.time_weights.data(),
                          .products = products_.data(),
                          .smoothed = smoothed_.data(),
                          .folded = folded_.data(),
                          .folded_part = folded_.size() / 4,
                          .rows = direct_ ? pool_.matrix().row(first).data() : rows_.data(),
                          .row_stride = padded(job_.fft_size),
                          .shift = direct_ ? job_.fft_size / 2 : 0});
    if (!direct_) reduce_rows(first, count);
    return progress_.add(count);
  }

 private:
  // Neighbouring samples of the record, or of the zeros around it, at their place in `gathered_`.
  struct Piece {
    std::size_t place;
    std::size_t before;  // zeros
    std::uint64_t first;
    std::size_t present;
    std::size_t after;  // zeros
  };

  template <class Visit>
  void for_each_piece(std::uint64_t first, std::size_t count, const Visit& visit) const {
    const bool apart = layout_.stride < job_.time_step;
    const std::size_t margin = layout_.reach + kHalfSampleTaps;
    const std::size_t onward = (apart ? 0 : (count - 1) * layout_.stride) + margin + 1;
    for (std::size_t piece = 0; piece < (apart ? count : 1); ++piece) {
      const std::uint64_t time = job_.first_time + (first + piece) * job_.time_step;
      const std::size_t earlier = std::min<std::uint64_t>(margin, time);
      const std::size_t later = std::min<std::uint64_t>(onward, samples_.count() - time);
      visit(Piece{piece * layout_.stride, margin - earlier, time - earlier, earlier + later, onward - later});
    }
  }

  Status gather(std::uint64_t first, std::size_t count) {
    Status status;
    for_each_piece(first, count, [&](const Piece& piece) {
      Complex* const start = std::fill_n(&gathered_[piece.place], piece.before, Complex{});
      if (status) status = samples_.read(piece.first, {start, piece.present});
      std::fill_n(start + piece.present, piece.after, Complex{});
    });
    return status;
  }

  // The filter rings into the zeros, where the half-sample sequence is defined as 0.
  static void clear_outside_record(const Piece& piece, float* re, float* im, std::size_t length) {
    const auto clear = [&](std::size_t place, std::size_t count) {
      const auto index_of = [&](std::size_t at) {
        return std::min(length, 2 * (std::max(at, kHalfSampleTaps) - kHalfSampleTaps));
      };
      for (float* part : {re, im}) std::fill(part + index_of(place), part + index_of(place + count), 0.0F);
    };
    clear(piece.place, piece.before);
    clear(piece.place + piece.before + piece.present, piece.after);
  }

  void reduce_rows(std::uint64_t first, std::size_t count) {
    const Reduction reduction = job_.pooling.reduction;
    const std::size_t stride = padded(job_.fft_size);
    for (std::size_t done = 0; done < count;) {
      const std::size_t in_row = std::min(job_.pooling.row_end(first + done) - first, count) - done;
      float* const reduced = &rows_[done * stride];
      for (std::size_t other = 1; other < in_row; ++other) {
        kernels_.reduce(reduced + other * stride, stride, reduction, reduced);
      }
      centre_and_scale(kernels_, reduced, finishing_factor(reduction, in_row), centred_);
      pool_.add(first + done, in_row, centred_);
      done += in_row;
    }
  }

  const Samples& samples_;
  const WignerJob& job_;
  const TileLayout& layout_;
  const FftPlan& plan_;
  const Kernels& kernels_;
  RowPool& pool_;
  Progress& progress_;
  bool direct_;  // the FFT writes into the result
  FftScratch scratch_;
  std::vector<Complex> gathered_;
  AlignedFloats half_samples_, folded_, rows_, centred_, products_, smoothed_;
};

}  // namespace

Result<Matrix> CpuBackend::wigner_rows(const Samples& samples, const WignerJob& job) {
  const auto plan = FftPlan::of_size(job.fft_size);
  const TileLayout layout{job, plan->kernels->lanes};
  RowPool pool{job.pooling, job.fft_size};
  progress_.begin_stage(job.pooling.inputs);
  const Status status = for_each_slice<WignerWorker>(job.pooling.inputs, layout.times, threads_, samples, job, layout,
                                                     *plan, pool, progress_);
  if (!status) return status.error();
  return pool.matrix();
}

}  // namespace warpglass::dsp::cpu
