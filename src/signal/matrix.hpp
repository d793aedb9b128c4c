#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/enum_names.hpp"

namespace warpglass::dsp {

// No transform returns more (256 MiB). One that would says how to reduce its output.
inline constexpr std::size_t kMostCells = std::size_t{1} << 26;

// Evenly spaced times or frequencies.
struct Axis {
  double first = 0;
  double step = 1;
  std::size_t count = 0;

  double operator[](std::size_t index) const { return first + step * static_cast<double>(index); }
  std::vector<double> values() const;
};

enum class Reduction : std::uint8_t { mean, max };
constexpr auto enum_names(Reduction) { return std::array{"mean", "max"}; }

// Row-major floats. Copies share the cells, which may be pinned memory that a GPU wrote.
class Matrix {
 public:
  Matrix() = default;
  // The cells are not initialised.
  Matrix(std::size_t rows, std::size_t columns);
  Matrix(std::size_t rows, std::size_t columns, std::shared_ptr<float[]> cells);
  // The host must not read the cells. Only a transform that was told `may_stay_on_gpu` gives one.
  static Matrix on_gpu(std::size_t rows, std::size_t columns, std::shared_ptr<float[]> cells);

  bool is_on_gpu() const { return is_on_gpu_; }
  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  std::span<float> cells() { return {cells_.get(), rows_ * columns_}; }
  std::span<const float> cells() const { return {cells_.get(), rows_ * columns_}; }
  std::span<float> row(std::size_t index) { return cells().subspan(index * columns_, columns_); }
  std::span<const float> row(std::size_t index) const { return cells().subspan(index * columns_, columns_); }

 private:
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::shared_ptr<float[]> cells_;
  bool is_on_gpu_ = false;
};

}  // namespace warpglass::dsp
