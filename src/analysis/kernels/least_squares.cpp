#include "analysis/kernels/least_squares.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace warpglass {
namespace {

using Places = std::vector<std::size_t>;

constexpr int kMostExchanges = 100;
constexpr int kPatience = 3;
constexpr double kRounding = 1e-12;

// L with LL' equal to the chosen rows and columns.
SymmetricMatrix cholesky(const SymmetricMatrix& matrix, const Places& chosen) {
  SymmetricMatrix factor{chosen.size()};
  for (std::size_t row = 0; row < chosen.size(); ++row) {
    for (std::size_t column = 0; column <= row; ++column) {
      const double cell = matrix.at(chosen[row], chosen[column]);
      const double* const left = &factor.at(row, 0);
      const double rest = cell - std::inner_product(left, left + column, &factor.at(column, 0), 0.0);
      factor.at(row, column) =
          column < row ? rest / factor.at(column, column) : std::sqrt(std::max(rest, cell * kRounding));
    }
  }
  return factor;
}

void solve_lower(const SymmetricMatrix& factor, std::vector<double>& vector) {
  for (std::size_t row = 0; row < vector.size(); ++row) {
    for (std::size_t column = 0; column < row; ++column) vector[row] -= factor.at(row, column) * vector[column];
    vector[row] /= factor.at(row, row);
  }
}

void solve_upper(const SymmetricMatrix& factor, std::vector<double>& vector) {
  for (std::size_t row = vector.size(); row-- > 0;) {
    vector[row] /= factor.at(row, row);
    for (std::size_t column = 0; column < row; ++column) vector[column] -= factor.at(row, column) * vector[row];
  }
}

// Least squares over the free unknowns, with the others held at zero.
std::vector<double> solve_free(const SymmetricMatrix& gram, const std::vector<double>& moments,
                               const std::vector<bool>& is_free) {
  Places free;
  std::vector<double> part;
  for (std::size_t index = 0; index < moments.size(); ++index) {
    if (!is_free[index]) continue;
    free.push_back(index);
    part.push_back(moments[index]);
  }
  const SymmetricMatrix factor = cholesky(gram, free);
  solve_lower(factor, part);
  solve_upper(factor, part);
  std::vector<double> solution(moments.size());
  for (std::size_t index = 0; index < free.size(); ++index) solution[free[index]] = part[index];
  return solution;
}

}  // namespace

std::vector<double> SymmetricMatrix::times(const std::vector<double>& vector) const {
  std::vector<double> product(size_);
  for (std::size_t row = 0; row < size_; ++row) {
    for (std::size_t column = 0; column < size_; ++column) product[row] += at(row, column) * vector[column];
  }
  return product;
}

double dot(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// Block principal pivoting (Júdice and Pires): every unknown on the wrong side changes sides at once, or only the last
// of them when that has stopped helping, which ensures an end.
std::vector<double> solve_non_negative(const SymmetricMatrix& gram, const std::vector<double>& moments) {
  std::vector<bool> is_free(moments.size(), true);
  std::vector<double> solution;
  std::size_t fewest_wrong = moments.size() + 1;
  for (int exchange = 0, patience = kPatience; exchange < kMostExchanges; ++exchange) {
    solution = solve_free(gram, moments, is_free);
    const std::vector<double> fitted = gram.times(solution);
    Places wrong;
    for (std::size_t index = 0; index < moments.size(); ++index) {
      const bool would_help = moments[index] - fitted[index] > std::abs(moments[index]) * kRounding;
      if (is_free[index] ? solution[index] < 0 : would_help) wrong.push_back(index);
    }
    if (wrong.empty()) break;
    patience = wrong.size() < fewest_wrong ? kPatience : patience - 1;
    fewest_wrong = std::min(fewest_wrong, wrong.size());
    if (patience < 0) wrong.erase(wrong.begin(), wrong.end() - 1);
    for (const std::size_t index : wrong) is_free[index] = !is_free[index];
  }
  for (double& value : solution) value = std::max(value, 0.0);
  return solution;
}

std::vector<double> diagonal_of_inverse(const SymmetricMatrix& matrix) {
  Places all(matrix.size());
  std::iota(all.begin(), all.end(), 0);
  const SymmetricMatrix factor = cholesky(matrix, all);
  std::vector<double> diagonal;
  for (const std::size_t index : all) {
    std::vector<double> unit(all.size());
    unit[index] = 1;
    solve_lower(factor, unit);
    diagonal.push_back(dot(unit, unit));
  }
  return diagonal;
}

}  // namespace warpglass
