#include "signal/estimators/ica_rounds.hpp"

#include <fmt/core.h>

#include <Eigen/Jacobi>
#include <algorithm>
#include <numeric>

#include "signal/estimators/kernels.hpp"

namespace warpglass::dsp {
namespace {

// The matrices are small, and lazy products compile in a fraction of the time that blocked ones take.
using Small = Eigen::Matrix<std::complex<double>, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
Small times(const Small& a, const Small& b) { return a.lazyProduct(b); }
Small adjoint(const Small& matrix) { return matrix.adjoint(); }

constexpr double kWeakestEigenvalue = 1e-10;
constexpr int kMostJacobiSweeps = 60;

struct Eigensystem {
  std::vector<double> values;  // the largest first
  Small vectors;               // in columns

  // U D^exponent, of the `count` largest.
  Small scaled_vectors(std::size_t count, double exponent) const {
    Small scaled = vectors.leftCols(static_cast<Eigen::Index>(count));
    for (Eigen::Index at = 0; at < scaled.cols(); ++at) scaled.col(at) *= std::pow(values[at], exponent);
    return scaled;
  }
};

// By Jacobi's rotations, which keep small eigenvalues accurate and real matrices real.
Eigensystem eigensystem_of(Small hermitian) {
  const Eigen::Index size = hermitian.rows();
  Small vectors = Small::Identity(size, size);
  bool rotated = true;
  for (int sweep = 0; rotated && sweep < kMostJacobiSweeps; ++sweep) {
    rotated = false;
    for (Eigen::Index p = 0; p < size; ++p) {
      for (Eigen::Index q = p + 1; q < size; ++q) {
        if (std::norm(hermitian(p, q)) <= 1e-30 * std::abs(hermitian(p, p).real() * hermitian(q, q).real())) continue;
        Eigen::JacobiRotation<std::complex<double>> rotation;
        rotated |= rotation.makeJacobi(hermitian, p, q);
        hermitian.applyOnTheLeft(p, q, rotation.adjoint());
        hermitian.applyOnTheRight(p, q, rotation);
        vectors.applyOnTheRight(p, q, rotation);
      }
    }
  }
  std::vector<Eigen::Index> order(size);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](Eigen::Index a, Eigen::Index b) { return hermitian(a, a).real() > hermitian(b, b).real(); });
  Eigensystem system{.vectors = vectors};
  for (Eigen::Index at = 0; at < size; ++at) {
    system.values.push_back(hermitian(order[at], order[at]).real());
    system.vectors.col(at) = vectors.col(order[at]);
  }
  return system;
}

std::vector<std::complex<double>> cells_of(const Small& matrix) {
  return {matrix.data(), matrix.data() + matrix.size()};
}

std::vector<float> weights_of(const Small& matrix) {
  std::vector<float> weights;
  for (const std::complex<double> cell : cells_of(matrix))
    weights.insert(weights.end(), {static_cast<float>(cell.real()), static_cast<float>(cell.imag())});
  return weights;
}

struct Whitening {
  Small forward;            // V
  Small backward;           // its pseudo-inverse
  Small pseudo_covariance;  // Π, of the whitened samples
};

Result<Whitening> whitening_of(std::span<const double> products, const MatrixView& mixtures, std::size_t sources) {
  const auto channels = static_cast<Eigen::Index>(mixtures.rows);
  const auto mean = [&](Eigen::Index i, Eigen::Index j) {
    return products[std::max(i, j) * 2 * channels + std::min(i, j)] / static_cast<double>(mixtures.columns);
  };
  Small covariance{channels, channels};
  Small pseudo{channels, channels};
  for (Eigen::Index a = 0; a < channels; ++a) {
    for (Eigen::Index b = 0; b < channels; ++b) {
      const double real_real = mean(2 * a, 2 * b), imag_imag = mean(2 * a + 1, 2 * b + 1);
      const double real_imag = mean(2 * a, 2 * b + 1), imag_real = mean(2 * a + 1, 2 * b);
      covariance(a, b) = {real_real + imag_imag, imag_real - real_imag};
      pseudo(a, b) = {real_real - imag_imag, imag_real + real_imag};
    }
  }
  if (!covariance.allFinite()) return Error{"the mixtures are too large to centre in 32-bit floats", "scale them down"};
  const Eigensystem system = eigensystem_of(covariance);
  const auto rank = std::count_if(system.values.begin(), system.values.end(), [&](double value) {
    return value >= kWeakestEigenvalue * system.values.front() && value > 1e-60;
  });
  if (rank == 0) return Error{"every channel is constant, so there is nothing to separate"};
  if (static_cast<std::size_t>(rank) < sources) {
    return Error{
        fmt::format("the {} channels hold only {} independent signal{}, fewer than the {} sources asked for", channels,
                    rank, rank == 1 ? "" : "s", sources),
        fmt::format("a channel is constant or a mixture of the others; set the number of sources to {}", rank)};
  }
  const Small forward = adjoint(system.scaled_vectors(sources, -0.5));
  return Whitening{forward, system.scaled_vectors(sources, 0.5), times(times(forward, pseudo), forward.transpose())};
}

// The fixed-point step of each column, before they are made orthogonal again.
Small stepped(const Small& w, std::span<const double> sums, const Small& pseudo_covariance, std::size_t samples) {
  const Eigen::Index sources = w.cols();
  const Small noncircular = times(pseudo_covariance, w.conjugate());
  Small next{sources, sources};
  for (Eigen::Index column = 0; column < sources; ++column) {
    const double* sum = &sums[column * kernels::contrast_sum_count(sources)];
    const std::complex<double> square{sum[2 * sources], sum[2 * sources + 1]};
    const double slope = sum[2 * sources + 2];
    for (Eigen::Index row = 0; row < sources; ++row) {
      const std::complex<double> pull{sum[2 * row], sum[2 * row + 1]};
      next(row, column) = pull - slope * w(row, column) - square * noncircular(row, column);
    }
  }
  return next / static_cast<double>(samples);
}

// W (WᴴW)^(-½).
Small orthonormalised(const Small& w) {
  const Eigensystem system = eigensystem_of(times(adjoint(w), w));
  return times(w, times(system.scaled_vectors(system.values.size(), -0.5), adjoint(system.vectors)));
}

double largest_turn(const Small& from, const Small& to) {
  double largest = 0;
  for (Eigen::Index at = 0; at < from.cols(); ++at)
    largest = std::max(largest, 1 - std::abs(to.col(at).dot(from.col(at))));
  return largest;
}

}  // namespace

Result<Separation> run_fast_ica(IcaPasses& passes, const MatrixView& mixtures, const IcaOptions& options,
                                const Execution& execution) {
  Separation result{.is_complex = mixtures.is_complex};
  const auto sums = passes.channel_sums();
  if (!sums) return sums.error();
  std::vector<std::complex<float>> means;
  for (const std::complex<double> sum : *sums) means.emplace_back(sum / static_cast<double>(mixtures.columns));
  result.means.assign(means.begin(), means.end());

  const auto products = passes.centred_products(means);
  if (!products) return products.error();
  const auto whitening = whitening_of(*products, mixtures, options.sources.value_or(mixtures.rows));
  if (!whitening) return whitening.error();
  if (const Status white = passes.whiten(weights_of(whitening->forward)); !white) return white.error();

  Small w = Small::Identity(whitening->forward.rows(), whitening->forward.rows());
  result.converged = w.rows() == 1;
  while (!result.converged && result.rounds < options.max_rounds) {
    const double share = static_cast<double>(result.rounds++) / static_cast<double>(options.max_rounds);
    if (execution.progress && !execution.progress(share)) return Error{kCancelled};
    const auto contrast = passes.contrast_sums(weights_of(adjoint(w)));
    if (!contrast) return contrast.error();
    const Small next = orthonormalised(stepped(w, *contrast, whitening->pseudo_covariance, mixtures.columns));
    if (!next.allFinite())
      return Error{"FastICA lost a direction: the sources cannot be told apart", "give more samples"};
    result.converged = largest_turn(w, next) < options.tolerance;
    w = next;
  }

  auto sources = passes.unmix(weights_of(adjoint(w)));
  if (!sources) return sources.error();
  result.sources = std::move(*sources);
  result.unmixing = cells_of(times(adjoint(w), whitening->forward));
  result.mixing = cells_of(times(whitening->backward, w));
  if (execution.progress) execution.progress(1);
  return result;
}

}  // namespace warpglass::dsp
