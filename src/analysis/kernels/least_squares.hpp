#pragma once

#include <cstddef>
#include <vector>

namespace warpglass {

// Holds the lower triangle row by row, so that it can grow.
class SymmetricMatrix {
 public:
  explicit SymmetricMatrix(std::size_t size = 0) { grow_to(size); }

  std::size_t size() const { return size_; }
  void grow_to(std::size_t size) {
    if (size <= size_) return;
    size_ = size;
    cells_.resize(size * (size + 1) / 2);
  }
  double& at(std::size_t row, std::size_t column) { return cells_[place(row, column)]; }
  double at(std::size_t row, std::size_t column) const { return cells_[place(row, column)]; }
  std::vector<double> times(const std::vector<double>& vector) const;

 private:
  static std::size_t place(std::size_t a, std::size_t b) { return a < b ? b * (b + 1) / 2 + a : a * (a + 1) / 2 + b; }

  std::size_t size_ = 0;
  std::vector<double> cells_;
};

double dot(const std::vector<double>& a, const std::vector<double>& b);

// The x >= 0 that minimises |Ax - y|, from `gram` = A'A, which must be positive definite, and `moments` = A'y.
std::vector<double> solve_non_negative(const SymmetricMatrix& gram, const std::vector<double>& moments);

// Of a positive definite matrix.
std::vector<double> diagonal_of_inverse(const SymmetricMatrix& matrix);

}  // namespace warpglass
