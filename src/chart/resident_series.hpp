#pragma once

#include <cstdint>
#include <span>

#include "base/result.hpp"
#include "chart/column.hpp"
#include "gpu/device.hpp"

namespace warpglass::chart {

// The values of a long series, kept on a GPU, which reduces them anew for each frame's view.
class ResidentSeries {
 public:
  static Result<ResidentSeries> upload(const gpu::Device& device, std::span<const double> values);

  std::size_t size() const { return size_; }
  // Column i has the values from bounds[i] up to bounds[i + 1]. Any thread may call it.
  Status reduce(std::span<const std::uint64_t> bounds, std::span<Column> columns) const;

 private:
  ResidentSeries(const gpu::Device& device, gpu::Buffer values, std::size_t size)
      : device_(&device), values_(std::move(values)), size_(size) {}

  const gpu::Device* device_;
  gpu::Buffer values_;
  std::size_t size_;
};

}  // namespace warpglass::chart
