#include "signal/matrix.hpp"

namespace warpglass::dsp {

std::vector<double> Axis::values() const {
  std::vector<double> all(count);
  for (std::size_t index = 0; index < count; ++index) all[index] = (*this)[index];
  return all;
}

Matrix::Matrix(std::size_t rows, std::size_t columns) : rows_(rows), columns_(columns) {
  // Vectors that straddle two cache lines are slow to store. Aligned new would keep malloc from reusing the memory.
  constexpr std::size_t kLine = 64;
  std::size_t room = rows * columns * sizeof(float) + kLine;
  const std::shared_ptr<float[]> memory{new float[room / sizeof(float)]};
  void* start = memory.get();
  std::align(kLine, room - kLine, start, room);
  cells_ = {memory, static_cast<float*>(start)};
}

Matrix::Matrix(std::size_t rows, std::size_t columns, std::shared_ptr<float[]> cells)
    : rows_(rows), columns_(columns), cells_(std::move(cells)) {}

Matrix Matrix::on_gpu(std::size_t rows, std::size_t columns, std::shared_ptr<float[]> cells) {
  Matrix matrix{rows, columns, std::move(cells)};
  matrix.is_on_gpu_ = true;
  return matrix;
}

}  // namespace warpglass::dsp
