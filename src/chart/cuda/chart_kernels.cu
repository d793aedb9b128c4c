#include "chart/cuda/jobs.hpp"
#include "gpu/kernel.cuh"

namespace warpglass::chart::cuda {

constexpr int kWarp = 32;
constexpr unsigned kWholeWarp = ~0U;

// Drawing

// A thread for each word of each picture's `touches`.
WARPGLASS_KERNEL(chart_bin_shapes, Pictures, 128) {
  const DeviceScene& scene = job.scenes[blockIdx.y];
  const int lines = job.tiles_across() + job.tiles_down();
  const int index = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const int word = index / lines;
  if (word >= scene.words()) return;
  const int line = index % lines;
  const bool across = line < job.tiles_across();
  const int from = across ? line * kTileWidth : (line - job.tiles_across()) * kTileHeight;
  std::uint32_t touches = 0;
  for (int bit = 0; bit < least(32, scene.shape_count - word * 32); ++bit) {
    const Shape& shape = scene.shapes[word * 32 + bit];
    const bool touch = across ? shape.left < from + kTileWidth && shape.right > from
                              : shape.top < from + kTileHeight && shape.bottom > from;
    touches |= (touch ? 1U : 0U) << bit;
  }
  scene.touches[index] = touches;
}

// A warp paints each tile in shared memory, so that every pixel is written to the picture once.
WARPGLASS_KERNEL(chart_paint_tiles, Pictures, kTileWidth* kTilesInBlock) {
  const DeviceScene scene = job.scenes[blockIdx.z];
  const int x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (x >= job.width) return;
  const int top = static_cast<int>(blockIdx.y) * kTileHeight;
  const int bottom = least(top + kTileHeight, job.height);
  std::uint32_t* column_words = gpu::dynamic_shared<std::uint32_t>() + threadIdx.x * (kColumnBytes / 4);
  for (int word = 0; word < kTileHeight / 4; ++word) column_words[word] = kBackground * 0x01010101U;
  auto* column = reinterpret_cast<Colour*>(column_words);

  const int lines = job.tiles_across() + job.tiles_down();
  const std::uint32_t* across = scene.touches + x / kTileWidth;
  const std::uint32_t* down = scene.touches + job.tiles_across() + blockIdx.y;
  for (int word = 0; word < scene.words(); ++word) {
    for (std::uint32_t bits = across[word * lines] & down[word * lines]; bits != 0; bits &= bits - 1) {
      const Shape shape = scene.shapes[word * 32 + __ffs(static_cast<int>(bits)) - 1];
      if (x < shape.left || x >= shape.right) continue;
      const int first = most(top, shape.top);
      paint_column(shape, scene.data, {x, first, least(bottom, shape.bottom), column + (first - top), 1});
    }
  }
  Colour* pixels = job.pixels(blockIdx.z) + x;
  for (int y = top; y < bottom; ++y) pixels[y * job.width] = column[y - top];
  if (top == 0) pixels[-job.width] = job.above;
}

// Encoding

// Consecutive groups of eight pixels from any address, by aligned loads.
class PixelWords {
 public:
  __device__ explicit PixelWords(const Colour* pixels)
      : shift_(static_cast<int>(reinterpret_cast<std::uintptr_t>(pixels) % 8) * 8),
        next_(reinterpret_cast<const std::uint64_t*>(pixels - shift_ / 8)),
        held_(*next_++) {}

  __device__ std::uint64_t take() {
    const std::uint64_t low = held_ >> shift_;
    held_ = *next_++;
    return low | held_ << 1 << (63 - shift_);
  }

 private:
  int shift_;
  const std::uint64_t* next_;
  std::uint64_t held_;
};

constexpr std::uint64_t kTopBits = 0x8080808080808080;

__device__ inline std::uint64_t equal_bytes(std::uint64_t one, std::uint64_t other) {
  const std::uint64_t differing = one ^ other;
  const std::uint64_t zeros = ~(((differing & ~kTopBits) + ~kTopBits) | differing) & kTopBits;
  return (zeros >> 7) * 0x0102040810204080 >> 56;
}

__device__ inline std::uint64_t byte_differences(std::uint64_t one, std::uint64_t other) {
  return ((one | kTopBits) - (other & ~kTopBits)) ^ ((one ^ ~other) & kTopBits);
}

// One segment of one picture, as a warp sees it.
class Segment {
 public:
  __device__ explicit Segment(const Coding& job)
      : job_(job),
        number_(static_cast<int>((blockIdx.x * blockDim.x + threadIdx.x) / kWarp)),
        first_(number_ * job.segment_length),
        count_(least(job.segment_length, job.pictures.width * job.pictures.height - first_)),
        pixels_(job.pictures.pixels(blockIdx.y)),
        codes_(job.pictures.scenes[blockIdx.y].codes) {}

  __device__ bool exists() const { return number_ < job_.segments; }
  __device__ int words() const { return (count_ + 63) / 64; }
  __device__ std::size_t index() const { return std::size_t{blockIdx.y} * job_.segments + number_; }
  __device__ std::size_t word_index(int word) const { return index() * job_.segment_words() + word; }

  __device__ std::uint64_t find_starts(int word) const {
    const int at = first_ + word * 64;
    const int width = job_.pictures.width;
    const Colour* here = pixels_ + at;
    PixelWords these{here};
    PixelWords above{here - width};
    std::uint64_t last = job_.webp ? here[-1] : static_cast<Colour>(here[-1] - here[-1 - width]);
    Likeness likeness{0, 0};
    for (int bit = 0; bit < 64; bit += 8) {
      const std::uint64_t own = these.take();
      const std::uint64_t upper = above.take();
      const std::uint64_t values = job_.webp ? own : byte_differences(own, upper);
      likeness.above |= equal_bytes(own, upper) << bit;
      likeness.left |= equal_bytes(values, values << 8 | last) << bit;
      last = values >> 56;
    }
    const std::uint64_t present = first_bits(count_ - word * 64);
    if (!job_.webp) return (~likeness.left | (word == 0 ? 1 : 0)) & present;
    Likeness before{0, 0};
    if (word > 0) {
      before.above = std::uint64_t{here[-1] == here[-1 - width]} << 63;
      before.left = std::uint64_t{here[-1] == here[-2]} << 63;
    }
    return webp_starts(likeness, before) & present;
  }

  // Gives `put` the codes of the tokens that start in a word.
  template <class Put>
  __device__ void code_word(int word, RowSums& sums, Put put) const {
    const int width = job_.pictures.width;
    if (!job_.webp && word == 0) {
      put(codes_[kUpFilter]);
      sums.add(kUpFilter, 1, width + 1);
    }
    for (std::uint64_t starts = job_.starts[word_index(word)]; starts != 0;) {
      const int start = word * 64 + lowest_bit(starts);
      starts &= starts - 1;
      const int length = (starts != 0 ? word * 64 + lowest_bit(starts) : first_start_after(word)) - start;
      const int at = first_ + start;
      if (job_.webp) {
        const Colour colour = pixels_[at];
        const Colour kind = colour == pixels_[at - width] ? kLikeAbove : colour == pixels_[at - 1] ? kLikeLeft : colour;
        put(codes_[webp_code_index(kind, length)]);
      } else {
        const int value = static_cast<Colour>(pixels_[at] - pixels_[at - width]);
        put_png_run(codes_, value, length, put);
        sums.add(value, length, width - start);
      }
    }
  }

 private:
  __device__ static int lowest_bit(std::uint64_t bits) { return __ffsll(static_cast<long long>(bits)) - 1; }

  __device__ int first_start_after(int word) const {
    while (++word < words()) {
      if (const std::uint64_t starts = job_.starts[word_index(word)]; starts != 0)
        return word * 64 + lowest_bit(starts);
    }
    return count_;
  }

  const Coding& job_;
  int number_;
  int first_;
  int count_;
  const Colour* pixels_;
  const Code* codes_;
};

// Each lane gets the sum over the lanes before it, plus `total`, to which the whole warp's sum is added.
template <class Number>
__device__ Number sum_before(Number own, Number& total) {
  Number sum = own;
  for (unsigned step = 1; step < kWarp; step *= 2) {
    const Number lower = __shfl_up_sync(kWholeWarp, sum, step);
    if (threadIdx.x % kWarp >= step) sum += lower;
  }
  const Number before = total + sum - own;
  total += __shfl_sync(kWholeWarp, sum, kWarp - 1);
  return before;
}

WARPGLASS_KERNEL(chart_measure_segments, Coding, kCodingThreads) {
  const Segment segment{job};
  if (!segment.exists()) return;
  const int lane = static_cast<int>(threadIdx.x % kWarp);
  for (int word = lane; word < segment.words(); word += kWarp)
    job.starts[segment.word_index(word)] = segment.find_starts(word);
  __syncwarp();

  RowSums own_sums;
  std::uint32_t total = 0;
  for (int word = lane; word - lane < segment.words(); word += kWarp) {
    std::uint32_t bits = 0;
    if (word < segment.words()) segment.code_word(word, own_sums, [&](Code code) { bits += length_of(code); });
    const std::uint32_t before = sum_before(bits, total);
    if (word < segment.words()) job.word_bits[segment.word_index(word)] = before;
  }
  if (lane == 0) job.bits[segment.index()] = total;
  if (job.webp) return;
  RowSums sums;
  sum_before(own_sums.plain, sums.plain);
  sum_before(own_sums.weighted, sums.weighted);
  if (lane == 0) job.sums[segment.index()] = sums;
}

// A warp for each picture.
WARPGLASS_KERNEL(chart_place_segments, Coding, kWarp) {
  std::uint32_t* bits = job.bits + std::size_t{blockIdx.x} * job.segments;
  const int lane = static_cast<int>(threadIdx.x);
  std::uint32_t total = 0;
  for (int segment = lane; segment - lane < job.segments; segment += kWarp) {
    const std::uint32_t before = sum_before(segment < job.segments ? bits[segment] : 0, total);
    if (segment < job.segments) bits[segment] = before;
  }
  if (lane == 0) job.total_bits[blockIdx.x] = total;
}

WARPGLASS_KERNEL(chart_write_segments, Coding, kCodingThreads) {
  const Segment segment{job};
  if (!segment.exists()) return;
  for (int word = static_cast<int>(threadIdx.x % kWarp); word < segment.words(); word += kWarp) {
    const std::uint32_t place = job.bits[segment.index()] + job.word_bits[segment.word_index(word)];
    std::uint32_t* output = job.output + job.places[blockIdx.y] + place / 32;
    std::uint64_t pending = 0;
    std::uint32_t count = place % 32;
    RowSums unused;
    // Neighbouring threads share the words at both ends.
    segment.code_word(word, unused, [&](Code code) {
      pending |= std::uint64_t{bits_of(code)} << count;
      count += length_of(code);
      if (count < 32) return;
      atomicOr(output++, static_cast<std::uint32_t>(pending));
      pending >>= 32;
      count -= 32;
    });
    if (pending != 0) atomicOr(output, static_cast<std::uint32_t>(pending));
  }
}

// Reducing

// Needs two doubles of shared memory for each warp.
WARPGLASS_KERNEL(chart_reduce_columns, Reducing, kReducingThreads) {
  constexpr int kLoadsInFlight = 8;
  const std::uint64_t first = job.bounds[blockIdx.y];
  const std::uint64_t count = job.bounds[blockIdx.y + 1] - first;
  const double* values = job.values + first;
  const std::uint64_t end = count * (blockIdx.x + 1) / gridDim.x;
  double low = kInfinity;
  double high = -kInfinity;
  for (std::uint64_t at = count * blockIdx.x / gridDim.x + threadIdx.x; at < end;
       at += kLoadsInFlight * kReducingThreads) {
    double loaded[kLoadsInFlight];
    for (int load = 0; load < kLoadsInFlight; ++load) {
      const std::uint64_t index = at + load * kReducingThreads;
      loaded[load] = values[index < end ? index : at];
    }
    for (const double value : loaded) {
      const bool finite = fabs(value) < kInfinity;
      if (finite && value < low) low = value;
      if (finite && value > high) high = value;
    }
  }
  for (int step = kWarp / 2; step > 0; step /= 2) {
    low = fmin(low, __shfl_down_sync(kWholeWarp, low, step));
    high = fmax(high, __shfl_down_sync(kWholeWarp, high, step));
  }
  double* of_warps = gpu::dynamic_shared<double>();
  if (threadIdx.x % kWarp == 0) {
    of_warps[threadIdx.x / kWarp * 2] = low;
    of_warps[threadIdx.x / kWarp * 2 + 1] = high;
  }
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < kReducingThreads / kWarp; ++warp) {
    low = fmin(low, of_warps[warp * 2]);
    high = fmax(high, of_warps[warp * 2 + 1]);
  }
  job.parts[blockIdx.y * gridDim.x + blockIdx.x] = {count == 0 ? 0 : values[0], low, high,
                                                    count == 0 ? 0 : values[count - 1]};
}

}  // namespace warpglass::chart::cuda
