#include <algorithm>
#include <atomic>
#include <cmath>

#include "base/numbers.hpp"
#include "signal/cpu/backend.hpp"
#include "signal/cpu/sample_reader.hpp"
#include "signal/cpu/segment_fft.hpp"
#include "signal/roots.hpp"

namespace warpglass::dsp::cpu {
namespace {

// The outputs of the first FFTs of a stretch, each channel as rows of a real and an imaginary vector.
class Channels {
 public:
  Channels(const FamJob& job, std::size_t lanes)
      // The extra line keeps the channels from sharing cache sets.
      : lanes_(lanes),
        stride_(2 * (job.padded_blocks + kMostLanes)),
        cells_(job.grid.channels * stride_),
        norms_(job.grid.channels) {}

  std::size_t lanes() const { return lanes_; }
  float* of(std::size_t channel) { return &cells_[channel * stride_]; }
  const float* of(std::size_t channel) const { return &cells_[channel * stride_]; }
  float norm(std::size_t channel) const { return norms_[channel]; }
  float strongest() const { return strongest_; }

  void measure() {
    constexpr std::size_t kChains = 2 * kMostLanes;
    for (std::size_t channel = 0; channel < norms_.size(); ++channel) {
      double sums[kChains] = {};
      for (const float* line = of(channel); line < of(channel) + stride_; line += kChains) {
        for (std::size_t chain = 0; chain < kChains; ++chain) sums[chain] += double{line[chain]} * line[chain];
      }
      double sum = 0;
      for (const double part : sums) sum += part;
      norms_[channel] = static_cast<float>(std::sqrt(sum));
    }
    strongest_ = *std::max_element(norms_.begin(), norms_.end());
  }

 private:
  std::size_t lanes_;
  std::size_t stride_;
  AlignedFloats cells_;
  std::vector<float> norms_;
  float strongest_ = 0;
};

class ChannelWorker {
 public:
  ChannelWorker(const Samples& stretch, const FamJob& job, const FftPlan& plan, Channels& channels)
      : job_(job),
        channels_(channels),
        reader_(stretch),
        fft_(plan, job.window),
        spectra_(channels.lanes() * plan.size) {
    for (std::size_t power = 0; power < plan.size; ++power) roots_.push_back(root_of_unity(power, plan.size));
  }

  // `first` starts a vector.
  Status operator()(std::size_t first, std::size_t count) {
    const auto samples = reader_.view(first * job_.hop, (count - 1) * job_.hop + job_.window.size());
    if (!samples) return samples.error();
    for (std::size_t done = 0; done < count; done += channels_.lanes()) {
      const std::size_t blocks = std::min(channels_.lanes(), count - done);
      for (std::size_t block = 0; block < blocks; ++block) {
        fft_.spectrum(*samples + (done + block) * job_.hop, &spectra_[block * roots_.size()]);
      }
      spread(first + done, blocks);
    }
    return {};
  }

 private:
  // Brings each channel down to 0 Hz on the way.
  void spread(std::size_t first, std::size_t blocks) {
    const std::size_t size = roots_.size();
    const std::size_t lanes = channels_.lanes();
    for (std::size_t bin = 0; bin < size; ++bin) {
      float* const row = channels_.of(bin ^ (size / 2)) + ChannelOrder{job_.padded_blocks, lanes}.place(first);
      for (std::size_t block = 0; block < blocks; ++block) {
        const Complex value = spectra_[block * size + bin];
        const Complex turn = roots_[(bin * (first + block) * job_.hop) & (size - 1)];
        row[block] = value.real() * turn.real() - value.imag() * turn.imag();
        row[lanes + block] = value.real() * turn.imag() + value.imag() * turn.real();
      }
    }
  }

  const FamJob& job_;
  Channels& channels_;
  SampleReader reader_;
  SegmentFft fft_;
  std::vector<Complex> spectra_;
  std::vector<Complex> roots_;
};

// The pairs of a few diagonals and a range of upper channels, whose channels stay in the second-level cache.
struct PairTile {
  static constexpr int kDiagonals = 8;
  static constexpr int kUppers = 64;

  int first_diagonal;
  int first_upper;
};

std::vector<PairTile> pair_tiles(const FamGrid& grid) {
  std::vector<PairTile> tiles;
  for (int diagonal = grid.first_diagonal(); diagonal <= grid.last_diagonal(); diagonal += PairTile::kDiagonals) {
    const int last_upper = grid.last_upper(diagonal + PairTile::kDiagonals - 1);
    for (int upper = grid.first_upper(diagonal); upper <= last_upper; upper += PairTile::kUppers) {
      tiles.push_back({diagonal, upper});
    }
  }
  return tiles;
}

void raise_to(float value, float& cell) {
  const std::atomic_ref shared{cell};
  float seen = shared.load(std::memory_order_relaxed);
  while (seen < value && !shared.compare_exchange_weak(seen, value, std::memory_order_relaxed)) {
  }
}

class PairWorker {
 public:
  PairWorker(const FamJob& job, const FftPlan& plan, const Channels& channels, const std::vector<PairTile>& tiles,
             FamCells& cells, Progress& progress)
      : grid_(job.grid),
        density_(job.density),
        plan_(plan),
        channels_(channels),
        tiles_(tiles),
        cells_(cells),
        progress_(progress),
        bins_(2 * plan.size + kMostLanes),
        profiles_(PairTile::kDiagonals * padded(grid_.band + 1)) {
    scratch_.fit(plan);
  }

  Status operator()(std::size_t index, std::size_t /*count*/) {
    const PairTile& tile = tiles_[index];
    const int last_diagonal = std::min(tile.first_diagonal + PairTile::kDiagonals - 1, grid_.last_diagonal());
    const auto profile_of = [&](int diagonal) {
      return &profiles_[(diagonal - tile.first_diagonal) * padded(grid_.band + 1)];
    };
    std::fill(profiles_.begin(), profiles_.end(), 0.0F);
    for (int upper = tile.first_upper; upper < tile.first_upper + PairTile::kUppers; ++upper) {
      for (int diagonal = tile.first_diagonal; diagonal <= last_diagonal; ++diagonal) {
        if (upper < grid_.first_upper(diagonal) || upper > grid_.last_upper(diagonal)) continue;
        correlate(diagonal, upper, profile_of(diagonal));
      }
    }
    for (int diagonal = tile.first_diagonal; diagonal <= last_diagonal; ++diagonal) {
      raise_profile(diagonal, profile_of(diagonal));
    }
    return progress_.add(1);
  }

 private:
  // Rounding can leave a scaled square just over 1, which it cannot be.
  float magnitude(float square) const { return std::sqrt(std::min(square, 1.0F)) * after_; }
  float& cell(int row, int column) { return cells_.surface.row(row)[column]; }

  void correlate(int diagonal, int upper, float* profile) {
    const Kernels& kernels = *plan_.kernels;
    const int lower = grid_.lower(diagonal, upper);
    const auto scale = grid_.scale(channels_.norm(upper), channels_.norm(lower), channels_.strongest(), density_);
    if (scale.before == 0) return;
    after_ = scale.after;
    float* const middle = &bins_[plan_.size];
    kernels.correlate_pair(plan_, scratch_, {channels_.of(upper), channels_.of(lower), grid_.conjugate, scale.before},
                           middle);
    const int half = grid_.band / 2;
    kernels.reduce(middle - half, grid_.band + 1, Reduction::max, profile);

    // The mirrored pair has the same bins, but for the plain correlation in reverse: so it has +half and lacks -half.
    const int centre = diagonal * grid_.band;
    const int column = grid_.column(upper, lower);
    const int mirrored_column = grid_.column(lower, upper);
    const int last = std::min(centre + half - 1, grid_.max_cycle);
    int cycle = std::max(centre - half + (grid_.conjugate ? 0 : 1), -grid_.max_cycle);
    for (int row = grid_.row(cycle); cycle <= last; ++row) {
      const int end = std::min(grid_.last_cycle(row), last) + 1;
      const float value = magnitude(kernels.largest(middle + cycle - centre, end - cycle));
      raise_to(value, cell(row, column));
      raise_to(value, cell(grid_.conjugate ? row : grid_.rows() - 1 - row, mirrored_column));
      cycle = end;
    }
    if (grid_.conjugate) return;
    if (std::abs(centre - half) <= grid_.max_cycle) {
      raise_to(magnitude(middle[-half]), cell(grid_.row(centre - half), column));
    }
    if (centre + half <= grid_.max_cycle) raise_to(magnitude(middle[half]), cell(grid_.row(-centre - half), column));
  }

  void raise_profile(int diagonal, const float* profile) {
    const int half = grid_.band / 2;
    for (int bin = -half; bin <= half; ++bin) {
      const int cycle = diagonal * grid_.band + bin;
      if (std::abs(cycle) > grid_.max_cycle) continue;
      const float value = magnitude(profile[bin + half]);
      if (bin < half) raise_to(value, cells_.profile[grid_.max_cycle + cycle]);
      if (bin > -half && !grid_.conjugate) raise_to(value, cells_.profile[grid_.max_cycle - cycle]);
    }
  }

  const FamGrid grid_;
  float density_;
  float after_ = 0;  // the same for every pair of a stretch
  const FftPlan& plan_;
  const Channels& channels_;
  const std::vector<PairTile>& tiles_;
  FamCells& cells_;
  Progress& progress_;
  FftScratch scratch_;
  AlignedFloats bins_;
  AlignedFloats profiles_;
};

}  // namespace

Result<FamCells> CpuBackend::correlate(const Samples& samples, const FamJob& job) {
  constexpr std::size_t kSliceBlocks = 16 * kMostLanes;
  const FamGrid& grid = job.grid;
  const auto first_plan = FftPlan::of_size(grid.channels);
  const auto second_plan = FftPlan::of_size(job.padded_blocks);
  const std::vector<PairTile> tiles = pair_tiles(grid);
  Channels channels{job, second_plan->kernels->lanes};
  FamCells cells{.surface = Matrix(grid.rows(), grid.columns), .profile = std::vector<float>(grid.cycles())};
  std::fill(cells.surface.cells().begin(), cells.surface.cells().end(), 0.0F);

  progress_.begin_stage(job.stretches * tiles.size());
  for (std::uint64_t index = 0; index < job.stretches; ++index) {
    const Samples stretch = samples.slice(job.first_sample(index), job.stretch_samples());
    Status status =
        for_each_slice<ChannelWorker>(job.blocks, kSliceBlocks, threads_, stretch, job, *first_plan, channels);
    if (!status) return status.error();
    channels.measure();
    status =
        for_each_slice<PairWorker>(tiles.size(), 1, threads_, job, *second_plan, channels, tiles, cells, progress_);
    if (!status) return status.error();
  }
  return cells;
}

}  // namespace warpglass::dsp::cpu
