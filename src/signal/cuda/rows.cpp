// The host's side of signal_rows.cu.

#include <algorithm>

#include "base/numbers.hpp"
#include "signal/cuda/backend.hpp"
#include "signal/cuda/flight.hpp"
#include "signal/cuda/group_plan.hpp"
#include "signal/cuda/kernels.hpp"

namespace warpglass::dsp::cuda {
namespace {

constexpr std::size_t kRowThreads = 512;
constexpr std::size_t kLongRowThreads = 1024;
constexpr std::size_t kLongestSlice = 256;  // floats sum no more
constexpr std::size_t kChunkCells = std::size_t{1} << 22;

// A chunk is some whole rows, or a part of one.
Runs row_chunks(const Pooling& pooling, std::size_t columns, std::size_t most_inputs) {
  const std::size_t most_rows = kChunkCells / columns;
  most_inputs = std::clamp<std::size_t>(most_inputs, 1, most_rows * kLongestSlice);
  if (pooling.per_row > most_inputs) return {pooling.inputs, pooling.per_row, most_inputs};
  return {pooling.inputs, pooling.inputs,
          std::min<std::size_t>(most_inputs / pooling.per_row, most_rows) * pooling.per_row};
}

// Enough slices to fill the device four times over, so that the last wave costs little. Rows that are one slice each
// are written straight to `place`, if there is one.
RowSlices slices_of(Flight& flight, const Pooling& pooling, std::size_t inputs, const GroupPlan& plan,
                    std::size_t columns, float* place) {
  const std::size_t per_row = std::min<std::uint64_t>(pooling.per_row, inputs);
  const std::size_t rows = divided_up(inputs, per_row);
  const std::size_t wanted_groups = 4 * kRowThreads * flight.properties().sm_count / plan.threads();
  const std::size_t length =
      std::min(divided_up(per_row, std::max<std::size_t>(wanted_groups / rows, 1)), kLongestSlice);
  const std::size_t slices = divided_up(per_row, length);
  return {.inputs = static_cast<unsigned>(inputs),
          .per_row = static_cast<unsigned>(per_row),
          .rows = static_cast<unsigned>(rows),
          .slices = static_cast<unsigned>(slices),
          .slice_length = static_cast<unsigned>(length),
          .is_max = pooling.reduction == Reduction::max,
          .reduced = place && slices == 1 ? place : flight.scratch<float>(rows * slices * columns)};
}

// Gives where the rows are: at `place`, if there is one.
float* joined_rows(Flight& flight, const RowSlices& slices, std::size_t columns, float* place) {
  if (slices.slices == 1) return slices.reduced;
  float* const rows = place ? place : flight.scratch<float>(slices.rows * columns);
  flight.launch(kJoinSlices, {{slices.rows, divided_up<std::size_t>(columns, kJoinedColumns)}, {kPlainThreads}},
                JoinSlicesJob{slices, static_cast<unsigned>(columns), rows});
  return rows;
}

Matrix download_rows(Flight& flight, const RowSlices& slices, std::size_t columns) {
  return {slices.rows, columns, flight.download(joined_rows(flight, slices, columns, nullptr), slices.rows * columns)};
}

// Enqueues the kernels that fill the slices of the inputs from `first` on.
using ReduceInputs = FunctionRef<void(Flight&, std::uint64_t first, const RowSlices&)>;

// For a fleet of one device, and chunks of whole rows.
Result<Matrix> resident_rows(Fleet& fleet, const Pooling& pooling, const GroupPlan& plan, std::size_t columns,
                             const Runs& chunks, ReduceInputs reduce) {
  auto buffer = fleet.devices().front().memory().take(pooling.rows() * columns * sizeof(float));
  if (!buffer) return buffer.error();
  const auto owner = std::make_shared<gpu::Buffer>(std::move(*buffer));
  fleet.progress().begin_stage(pooling.inputs);
  const Status status = fleet.fly(chunks.count(), [&](std::size_t chunk, Flight& flight) {
    float* const place = owner->as<float>() + chunks.first(chunk) / pooling.per_row * columns;
    const RowSlices slices = slices_of(flight, pooling, chunks.length(chunk), plan, columns, place);
    reduce(flight, chunks.first(chunk), slices);
    joined_rows(flight, slices, columns, place);
    flight.on_landing([&fleet, inputs = slices.inputs] { return fleet.progress().add(inputs); });
  });
  if (!status) return status.error();
  return Matrix::on_gpu(pooling.rows(), columns, {owner, owner->as<float>()});
}

Result<Matrix> rows_by_chunks(Fleet& fleet, const Pooling& pooling, const GroupPlan& plan, std::size_t columns,
                              std::size_t most_inputs, bool may_stay, ReduceInputs reduce) {
  const Runs chunks = row_chunks(pooling, columns, most_inputs);
  // A row that spans chunks is joined by the host.
  const bool has_whole_rows = chunks.count() == 1 || chunks.length(0) % pooling.per_row == 0;
  if (may_stay && has_whole_rows) return resident_rows(fleet, pooling, plan, columns, chunks, reduce);
  // A lone chunk's rows are the result as they lie in pinned memory: copying them would take longer than making them.
  std::optional<RowPool> pool;
  if (chunks.count() > 1) pool.emplace(pooling, columns);
  Matrix lone;
  fleet.progress().begin_stage(pooling.inputs);
  const Status status = fleet.fly(chunks.count(), [&](std::size_t chunk, Flight& flight) {
    const std::uint64_t first = chunks.first(chunk);
    const RowSlices slices = slices_of(flight, pooling, chunks.length(chunk), plan, columns, nullptr);
    reduce(flight, first, slices);
    flight.on_landing([&, first, slices, rows = download_rows(flight, slices, columns)] {
      if (!pool) lone = rows;
      for (unsigned row = 0; pool && row < slices.rows; ++row) {
        const unsigned done = row * slices.per_row;
        pool->add(first + done, std::min(slices.per_row, slices.inputs - done), rows.row(row));
      }
      return fleet.progress().add(slices.inputs);
    });
  });
  if (!status) return status.error();
  return pool ? pool->matrix() : lone;
}

const gpu::Kernel<SegmentPowerJob>& power_kernel(const SegmentJob& job, const GroupPlan& plan) {
  const bool is_usual = job.window.size() == kUsualSegment && job.fft_size == kUsualSegment && !job.detrend &&
                        job.pooling.reduction == Reduction::mean;
  return is_usual ? kUsualSegmentPower : plan.threads() > kRowThreads ? kLongSegmentPower : kSegmentPower;
}

// Gives the half-sample of the first time.
const Pair* half_samples_around(Flight& flight, const Samples& samples, std::uint64_t first_time,
                                std::uint64_t last_time, std::size_t reach) {
  const std::size_t before = std::min<std::uint64_t>(first_time, reach + kHalfSampleTaps);
  const Samples part =
      samples.slice(first_time - before, before + last_time - first_time + 1 + reach + kHalfSampleTaps);
  const std::size_t count = last_time - first_time + 2 * reach + 1;
  HalfSampleJob job{.samples = flight.load(part),
                    .present = static_cast<int>(part.count()),
                    .first = static_cast<int>(before) - static_cast<int>(reach),
                    .count = static_cast<int>(count),
                    .half_samples = flight.scratch<Pair>(2 * count)};
  static_assert(std::size(HalfSampleJob{}.taps) == kHalfSampleTaps);
  std::copy_n(half_sample_taps().begin(), kHalfSampleTaps, job.taps);
  flight.launch_over(count, kHalfSamples, job);
  return job.half_samples ? job.half_samples + 2 * reach : nullptr;
}

}  // namespace

Result<Matrix> CudaBackend::segment_power(const Samples& samples, const SegmentJob& job) {
  constexpr std::size_t kWarp = 32;
  const auto found = GroupPlan::of_size(job.fft_size, kLongRowThreads, fleet_.devices());
  if (!found) return found.error();
  const GroupPlan& plan = **found;
  std::vector<float> padded_window = job.window;
  padded_window.resize(plan.points());

  const auto reduce = [&](Flight& flight, std::uint64_t first, const RowSlices& slices) {
    const auto [constants, window] = flight.upload(plan.constants(), padded_window);
    const SegmentPowerJob segments{
        .samples = flight.load(samples.slice(first * job.hop, (slices.inputs - 1) * job.hop + job.window.size())),
        .hop = static_cast<unsigned>(job.hop),
        .length = static_cast<int>(job.window.size()),
        .window = window,
        .means = job.detrend ? flight.scratch<Pair>(slices.inputs) : nullptr,
        .fft = plan.tables(constants),
        .slices = slices};
    if (job.detrend) flight.launch_over(kWarp * slices.inputs, kSegmentMeans, segments);
    flight.launch(power_kernel(job, plan), plan.launch(std::size_t{slices.rows} * slices.slices), segments);
  };
  return rows_by_chunks(fleet_, job.pooling, plan, job.fft_size, fleet_.chunk_samples(samples) / job.hop,
                        job.may_stay_on_gpu && samples.gpu(), reduce);
}

Result<Matrix> CudaBackend::wigner_rows(const Samples& samples, const WignerJob& job) {
  // These bound the half-sample sequence and the smoothed lags of a chunk. Times that are farther apart than the last
  // are sent one by one, rather than with all that lies between.
  constexpr std::size_t kChunkSamples = std::size_t{1} << 20, kChunkLags = std::size_t{1} << 22, kFarApart = 16384;
  const auto found = GroupPlan::of_size(job.fft_size, kRowThreads, fleet_.devices());
  if (!found) return found.error();
  const GroupPlan& plan = **found;

  const auto reduce = [&](Flight& flight, std::uint64_t first, const RowSlices& slices) {
    const auto [constants, lag_weights, time_weights] =
        flight.upload(plan.constants(), job.lag_weights, job.time_weights);
    const std::uint64_t first_time = job.first_time + first * job.time_step;
    const std::uint64_t last_time = first_time + (slices.inputs - 1) * job.time_step;
    const std::size_t lags = slices.inputs * job.lags();
    const WignerRowsJob rows{
        .first_centre = half_samples_around(flight, samples, first_time, last_time, job.lags() / 2 + job.smoothing),
        .step = static_cast<unsigned>(job.time_step),
        .lags = static_cast<int>(job.lags()),
        .lag_weights = lag_weights,
        .smoothing = static_cast<int>(job.smoothing),
        .time_weights = time_weights,
        .smoothed = job.smoothing > 0 ? flight.scratch<Pair>(lags) : nullptr,
        .fft = plan.tables(constants),
        .slices = slices};
    if (job.smoothing > 0) flight.launch_over(lags, kSmoothLags, rows);
    flight.launch(kWignerRows, plan.launch(std::size_t{slices.rows} * slices.slices), rows);
  };
  const std::size_t most_times = job.time_step > kFarApart ? 1 : kChunkSamples / job.time_step;
  return rows_by_chunks(fleet_, job.pooling, plan, job.fft_size, std::min(most_times, kChunkLags / job.lags()),
                        job.may_stay_on_gpu && samples.gpu(), reduce);
}

}  // namespace warpglass::dsp::cuda
