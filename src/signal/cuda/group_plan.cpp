#include "signal/cuda/group_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "base/numbers.hpp"
#include "signal/recent.hpp"
#include "signal/roots.hpp"

namespace warpglass::dsp::cuda {
namespace {

constexpr std::size_t kLeastBlockThreads = 128;
// The CPU makes the filter of a convolution, and needs this many points to do so without one of its own.
constexpr std::size_t kShortestConvolution = 64;

std::size_t points_for(std::size_t size) {
  if (std::has_single_bit(size) && size >= kPointsEach) return size;
  return std::max(std::bit_ceil(2 * size - 1), kShortestConvolution);
}

std::size_t shared_bytes_for(std::size_t threads, bool has_gaps) {
  return threads * (kPointsEach + (has_gaps ? 1 : 0)) * sizeof(Pair);
}

}  // namespace

Result<std::shared_ptr<const GroupPlan>> GroupPlan::of_size(std::size_t size, std::size_t most_threads,
                                                            std::span<const gpu::Device> devices) {
  std::size_t room = SIZE_MAX;
  for (const gpu::Device& device : devices) room = std::min(room, device.properties().shared_bytes);
  while (shared_bytes_for(most_threads, false) > room) most_threads /= 2;
  const std::size_t most = most_threads * kPointsEach;
  if (points_for(size) > most) {
    return Error{fmt::format("an FFT of {} points does not fit this GPU, which takes any size up to {}, and {}", size,
                             most / 2, most)};
  }
  static Recent<std::pair<std::size_t, bool>, GroupPlan> cache{std::size_t{1} << 20};
  const std::pair key{size, shared_bytes_for(points_for(size) / kPointsEach, true) <= room};
  if (auto plan = cache.find(key)) return plan;
  auto plan = std::make_shared<const GroupPlan>(size, key.second);
  cache.keep(key, plan, plan->constants().size());
  return plan;
}

GroupPlan::GroupPlan(std::size_t size, bool has_gaps) : size_(size), points_(points_for(size)), has_gaps_(has_gaps) {
  const auto append = [&](Complex value) { constants_.push_back({value.real(), value.imag()}); };
  for (std::size_t span = kPointsEach; span < points_; span *= kPointsEach) {
    const std::size_t radix = std::min<std::size_t>(kPointsEach, points_ / span);
    for (std::size_t input = 1; input < radix; ++input) {
      for (std::size_t place = 0; place < span; ++place) append(root_of_unity(input * place, radix * span));
    }
  }
  twiddles_ = constants_.size();
  if (points_ == size) return;
  const ChirpTables tables = chirp_tables(size, points_);
  std::for_each(tables.chirp.begin(), tables.chirp.end(), append);
  std::for_each(tables.filter.begin(), tables.filter.end(), append);
}

FftTables GroupPlan::tables(const Pair* uploaded) const {
  FftTables tables{.size = static_cast<int>(size_),
                   .points = static_cast<int>(points_),
                   .twiddles = uploaded,
                   .has_gaps = has_gaps_};
  if (points_ != size_) {
    tables.chirp = uploaded + twiddles_;
    tables.filter = tables.chirp + size_;
  }
  return tables;
}

std::size_t GroupPlan::groups_in_block() const { return divided_up(kLeastBlockThreads, threads()); }

gpu::Launch GroupPlan::launch(std::size_t groups) const {
  const std::size_t block_threads = groups_in_block() * threads();
  return {{divided_up(groups, groups_in_block())}, {block_threads}, shared_bytes_for(block_threads, has_gaps_)};
}

}  // namespace warpglass::dsp::cuda
