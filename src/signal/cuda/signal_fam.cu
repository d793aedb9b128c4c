// Spectral correlation. The product of two channels, its FFT and its reduction never leave the registers.

#include "signal/cuda/block_fft.cuh"

namespace warpglass::dsp::cuda {

// A group of threads for each block of samples.
WARPGLASS_KERNEL(signal_channels, ChannelsJob, 256) {
  const GroupFft fft{job.fft};
  const int block = min(static_cast<int>(fft.group(blockIdx.x)), job.blocks - 1);
  const Pair* const samples = job.samples.values + block * job.hop;
  SampleCheck check{job.samples};
  Points x;
#pragma unroll
  for (int point = 0; point < kPointsEach; ++point) {
    const int index = fft.index_of(point);
    x[point] = index < job.length ? check(samples[index]) * job.window[index] : Pair{};
  }
  fft.of_any_size(x);
  if (static_cast<int>(fft.group(blockIdx.x)) >= job.blocks) return;
  const unsigned size = job.fft.size;
#pragma unroll
  for (int point = 0; point < kPointsEach; ++point) {
    const unsigned bin = fft.index_of(point);
    if (bin < size)
      job.channels[(bin ^ (size / 2)) * job.blocks + block] = x[point] * root_of(bin * block * job.hop, size);
  }
}

// A block for each channel.
WARPGLASS_KERNEL(signal_channel_norms, ChannelsJob, kPlainThreads) {
  double power[1] = {};
  for (int block = threadIdx.x; block < job.blocks; block += kPlainThreads) {
    const Pair value = job.channels[blockIdx.x * job.blocks + block];
    power[0] += double{value.re} * value.re + double{value.im} * value.im;
  }
  const auto norm = static_cast<float>(sqrt(join_over_block<Plus>(power)));
  if (threadIdx.x != 0) return;
  job.norms[blockIdx.x] = norm;
  raise_to(norm, job.strongest);
}

// Loads what makes the FFT give every parts-th bin from `part` on.
__device__ __forceinline__ void load_products(const PairsJob& job, const GroupFft& fft, int upper, int lower, int part,
                                              Points& x) {
  const Pair* const first = job.channels + upper * job.blocks;
  const Pair* const second = job.channels + lower * job.blocks;
  const float sign = job.grid.conjugate ? 1 : -1;
  const auto product = [&](int block) {
    const Pair a = block < job.blocks ? first[block] : Pair{};
    const Pair b = block < job.blocks ? second[block] : Pair{};
    return a * Pair{b.re, sign * b.im};
  };
  if (job.padded_blocks < kPointsEach) {
    // Zeros between 8 points make their spectrum repeat over 16.
#pragma unroll
    for (int point = 0; point < kPointsEach; ++point) x[point] = point % 2 == 0 ? product(point / 2) : Pair{};
    return;
  }
#pragma unroll
  for (int point = 0; point < kPointsEach; ++point) x[point] = product(fft.index_of(point));
  if (job.parts == 1) return;
#pragma unroll 1
  for (int piece = 1; piece < job.parts; ++piece) {
    const Pair root = root_of(piece * part, job.parts);
#pragma unroll
    for (int point = 0; point < kPointsEach; ++point) {
      x[point] = x[point] + product(fft.index_of(point) + piece * job.fft.points) * root;
    }
  }
#pragma unroll
  for (int point = 0; point < kPointsEach; ++point)
    x[point] = x[point] * root_of(fft.index_of(point) * part, job.padded_blocks);
}

// One of a thread's bins, which is the same for every pair of a diagonal.
class KeptBin {
 public:
  KeptBin() = default;
  __device__ __forceinline__ KeptBin(const PairsJob& job, const GroupFft& fft, int point, int diagonal, int part) {
    const FamGrid& grid = job.grid;
    const int index = fft.index_of(point) - (point < kPointsEach / 2 ? 0 : job.fft.points);
    const int bin = index * job.parts + part;
    const int half = grid.band / 2;
    cycle_ = diagonal * grid.band + bin;
    const bool kept = abs(cycle_) <= grid.max_cycle && abs(bin) <= half;
    // The mirrored pair has the same bins, but for the plain correlation in reverse: so it has +half and lacks -half.
    direct_ = kept && bin < half;
    mirrored_ = grid.conjugate ? direct_ : kept && bin > -half;
    if (!kept) return;
    row_ = grid.row(cycle_);
    const int lane = threadIdx.x % warpSize;
    const int last = min(min(grid.last_cycle(row_), grid.max_cycle), cycle_ - bin + half - 1);
    const int first = max(max(grid.last_cycle(row_ - 1) + 1, -grid.max_cycle), cycle_ - bin - half + 1);
    const bool inside = abs(bin) < half;
    followers_ =
        inside ? min((last - cycle_) / job.parts, min(fft.threads() - 1 - fft.thread(), warpSize - 1 - lane)) : 0;
    leads_ = !inside || lane == 0 || fft.thread() == 0 || cycle_ - job.parts < first;
  }

  // The lanes of one row of the surface find their maximum, and the first of them writes it.
  __device__ __forceinline__ void add(const PairsJob& job, float square, float scale, int column, int mirrored_column) {
    most_ = fmaxf(most_, square);
#pragma unroll
    for (int lanes = 1; lanes < 32; lanes *= 2) {
      const float other = __shfl_down_sync(~0U, square, lanes);
      if (lanes <= followers_) square = fmaxf(square, other);
    }
    if (!leads_) return;
    const FamGrid& grid = job.grid;
    const int mirrored_row = grid.conjugate ? row_ : grid.rows() - 1 - row_;
    if (direct_) raise_to(magnitude(square, scale), job.surface + row_ * grid.columns + column);
    if (mirrored_) raise_to(magnitude(square, scale), job.surface + mirrored_row * grid.columns + mirrored_column);
  }

  __device__ __forceinline__ void raise_profile(const PairsJob& job, float scale) const {
    float* const middle = job.profile + job.grid.max_cycle;
    if (direct_) raise_to(magnitude(most_, scale), middle + cycle_);
    if (mirrored_ && !job.grid.conjugate) raise_to(magnitude(most_, scale), middle - cycle_);
  }

 private:
  // Rounding can leave a scaled square just over 1, which it cannot be.
  __device__ __forceinline__ static float magnitude(float square, float scale) {
    return sqrtf(fminf(square, 1)) * scale;
  }

  int cycle_ = 0;
  int row_ = 0;
  int followers_ = 0;  // the next lanes that fall in the same row
  float most_ = 0;
  bool direct_ = false;
  bool mirrored_ = false;
  bool leads_ = false;
};

// The grid is of diagonals, ranges of upper channels, and parts.
WARPGLASS_KERNEL(signal_channel_pairs, PairsJob, 512) {
  // No more than an eighth of the bins to either side of 0 are kept.
  constexpr int kKept = 5;
  constexpr int kKeptPoints[kKept] = {0, 1, 2, kPointsEach - 2, kPointsEach - 1};
  const FamGrid& grid = job.grid;
  GroupFft fft{job.fft};
  const int diagonal = grid.first_diagonal() + blockIdx.x;
  const int last_upper = grid.last_upper(diagonal);
  const int groups = blockDim.x / fft.threads();
  const int start = grid.first_upper(diagonal) + blockIdx.y * groups * kPairsEach;
  if (start > last_upper) return;

  KeptBin bins[kKept];
#pragma unroll
  for (int kept = 0; kept < kKept; ++kept)
    bins[kept] = KeptBin{job, fft, kKeptPoints[kept], diagonal, static_cast<int>(blockIdx.z)};
  float after = 0;
  for (int first = start; first <= min(last_upper, start + groups * kPairsEach - 1); first += groups) {
    // A group with no pair left repeats the last, which changes no maximum.
    const int upper = min(first + static_cast<int>(fft.group(0)), last_upper);
    const int lower = grid.lower(diagonal, upper);
    fft.forget_indices();
    Points x;
    load_products(job, fft, upper, lower, blockIdx.z, x);
    fft.of_power_of_two(x);
    const FamGrid::Scale scale = grid.scale(job.norms[upper], job.norms[lower], *job.strongest, job.density);
    const int column = grid.column(upper, lower);
    const int mirrored_column = grid.column(lower, upper);
    after = scale.after;
#pragma unroll
    for (int kept = 0; kept < kKept; ++kept) {
      bins[kept].add(job, power_of(x[kKeptPoints[kept]] * scale.before), after, column, mirrored_column);
    }
  }
#pragma unroll
  for (const KeptBin& bin : bins) bin.raise_profile(job, after);
}

}  // namespace warpglass::dsp::cuda
