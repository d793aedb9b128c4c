#include "chart/resident_series.hpp"

#include <algorithm>

#include "chart/cuda/kernels.hpp"

namespace warpglass::chart {

Result<ResidentSeries> ResidentSeries::upload(const gpu::Device& device, std::span<const double> values) {
  auto buffer = device.memory().take(std::max(values.size_bytes(), sizeof(double)));
  if (!buffer) return buffer.error();
  auto stream = device.stream();
  if (!stream) return stream.error();
  if (!values.empty()) stream->upload(buffer->as<double>(), values.data(), values.size_bytes());
  if (const Status status = stream->wait(); !status) return status.error();
  return ResidentSeries{device, std::move(*buffer), values.size()};
}

Status ResidentSeries::reduce(std::span<const std::uint64_t> bounds, std::span<Column> columns) const {
  // Several waves of blocks, so that the last, which is partly empty, costs little; but none with little to read.
  constexpr std::size_t kBlocksForEachSm = 32;
  constexpr std::size_t kFewestValues = 8192;
  if (columns.empty()) return {};
  const std::size_t blocks =
      std::min(kBlocksForEachSm * device_->properties().sm_count, (bounds.back() - bounds.front()) / kFewestValues);
  const std::size_t parts = std::max<std::size_t>(1, blocks / columns.size());

  auto stream = device_->stream();
  if (!stream) return stream.error();
  auto device_bounds = stream->scratch<std::uint64_t>(bounds.size());
  if (!device_bounds) return device_bounds.error();
  // Each block writes its one result straight to the host, which saves waiting for a copy.
  auto results = stream->pinned<Column>(columns.size() * parts);
  if (!results) return results.error();
  stream->upload(*device_bounds, bounds.data(), bounds.size_bytes());
  stream->launch(cuda::kReduceColumns,
                 {{parts, columns.size()}, {cuda::kReducingThreads}, sizeof(double) * 2 * cuda::kReducingThreads / 32},
                 {values_.as<double>(), *device_bounds, results->data()});
  if (Status status = stream->wait(); !status) return status;

  for (std::size_t index = 0; index < columns.size(); ++index) {
    Column& column = columns[index] = (*results)[index * parts];
    for (const Column& part : results->subspan(index * parts, parts)) {
      column.min = std::min(column.min, part.min);
      column.max = std::max(column.max, part.max);
    }
  }
  return {};
}

}  // namespace warpglass::chart
