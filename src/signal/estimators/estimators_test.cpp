#include <numbers>
#include <random>

#include "base/simd.hpp"
#include "signal/estimators/ica.hpp"
#include "signal/estimators/lasso.hpp"
#include "signal/estimators/locate.hpp"
#include "support/gpu.hpp"

namespace warpglass::dsp {
namespace {

using std::numbers::pi;
using test::error_of;
using test::must;
using testing::HasSubstr;
using Number = std::complex<double>;

struct TestMatrix {
  std::size_t rows;
  std::size_t columns;
  bool is_complex;
  std::vector<float> floats = std::vector<float>(rows * columns * (is_complex ? 2 : 1));

  operator MatrixView() const { return {floats, rows, columns, is_complex}; }
  Number at(std::size_t row, std::size_t column = 0) const {
    const std::size_t index = row * columns + column;
    return is_complex ? Number{floats[2 * index], floats[2 * index + 1]} : Number{floats[index]};
  }
  void set(std::size_t row, std::size_t column, Number value) {
    const std::size_t index = row * columns + column;
    floats[is_complex ? 2 * index : index] = static_cast<float>(value.real());
    if (is_complex) floats[2 * index + 1] = static_cast<float>(value.imag());
  }
};

TestMatrix gaussian(std::size_t rows, std::size_t columns, bool is_complex, unsigned seed) {
  std::mt19937 random{seed};
  std::normal_distribution<float> normal;
  TestMatrix matrix{rows, columns, is_complex};
  for (float& value : matrix.floats) value = normal(random);
  return matrix;
}

// One body for each set of vector instructions, and for CUDA.
class EveryPath : public testing::TestWithParam<Device> {
 protected:
  void SetUp() override {
    if (GetParam() == Device::cuda) {
      SKIP_WITHOUT_KERNELS();
    }
  }

  template <class Body>
  void on_each(const Body& body) {
    if (GetParam() == Device::cuda) return body(Execution{.device = Device::cuda});
    for (const Simd simd : supported_simd()) {
      const SimdChoice choice{simd};
      body(Execution{.device = Device::cpu});
    }
  }
};

INSTANTIATE_TEST_SUITE_P(, EveryPath, testing::Values(Device::cpu, Device::cuda),
                         [](const auto& each) { return std::string(name_of(each.param)); });

Number x_at(const LassoSolution& solution, std::size_t index) {
  return solution.is_complex ? Number{solution.x[2 * index], solution.x[2 * index + 1]} : Number{solution.x[index]};
}

std::vector<Number> residual_of(const TestMatrix& a, const TestMatrix& y, const LassoSolution& solution) {
  std::vector<Number> residual;
  for (std::size_t row = 0; row < a.rows; ++row) {
    residual.push_back(y.at(row));
    for (std::size_t column = 0; column < a.columns; ++column)
      residual.back() -= a.at(row, column) * x_at(solution, column);
  }
  return residual;
}

Number correlation_of(const TestMatrix& a, const std::vector<Number>& residual, std::size_t column) {
  Number sum;
  for (std::size_t row = 0; row < a.rows; ++row) sum += std::conj(a.at(row, column)) * residual[row];
  return sum;
}

void expect_optimal(const TestMatrix& a, const TestMatrix& y, const LassoSolution& solution) {
  EXPECT_TRUE(solution.converged);
  const std::vector<Number> residual = residual_of(a, y, solution);
  double objective = 0;
  for (const Number value : residual) objective += std::norm(value) / 2;
  for (std::size_t column = 0; column < a.columns; ++column) {
    const Number x = x_at(solution, column);
    const Number pull = correlation_of(a, residual, column) / solution.lambda;
    EXPECT_LT(x == 0.0 ? std::abs(pull) - 1 : std::abs(pull - x / std::abs(x)), 1e-5) << column;
    objective += solution.lambda * std::abs(x);
  }
  EXPECT_NEAR(solution.objective, objective, 1e-10 * objective);
}

TEST_P(EveryPath, LassoWithOrthonormalColumnsIsASoftThreshold) {
  constexpr std::size_t kSize = 21;
  TestMatrix a{kSize, kSize, true};
  for (std::size_t at = 0; at < kSize * kSize; ++at) {
    const auto row_times_column = at / kSize * (at % kSize);
    a.set(0, at, std::polar(1 / std::sqrt(kSize), -2 * pi * static_cast<double>(row_times_column) / kSize));
  }
  const TestMatrix y = gaussian(kSize, 1, true, 1);
  std::vector<Number> target;
  for (std::size_t row = 0; row < kSize; ++row) target.push_back(y.at(row));
  on_each([&](const Execution& execution) {
    const LassoSolution solution = must(lasso(a, y, {.lambda = 1, .tolerance = 1e-12}, execution));
    EXPECT_EQ(solution.ran.device, execution.device);
    for (std::size_t column = 0; column < kSize; ++column) {
      const Number v = correlation_of(a, target, column);
      EXPECT_LT(std::abs(x_at(solution, column) - v * std::max(0.0, 1 - 1 / std::abs(v))), 1e-5);
    }
  });
}

TEST_P(EveryPath, LassoMeetsTheConditionsOfOptimality) {
  for (const auto& [is_a_complex, is_y_complex] :
       {std::pair{false, false}, {true, true}, {false, true}, {true, false}}) {
    const TestMatrix a = gaussian(21, 139, is_a_complex, 2);
    const TestMatrix y = gaussian(21, 1, is_y_complex, 3);
    // The first has so few nonzeros that the CPU picks their columns.
    for (const double ratio : {0.8, 0.4}) {
      on_each([&](const Execution& execution) {
        const LassoSolution solution = must(lasso(a, y, {.lambda_ratio = ratio, .tolerance = 1e-11}, execution));
        EXPECT_GT(solution.nonzeros, 0);
        expect_optimal(a, y, solution);
      });
    }
  }
}

TEST(Lasso, IsZeroFromTheLargestCorrelationOn) {
  const TestMatrix a = gaussian(10, 30, true, 4);
  const TestMatrix y = gaussian(10, 1, true, 5);
  const LassoSolution at_limit = must(lasso(a, y, {.lambda_ratio = 1}));
  EXPECT_EQ(at_limit.nonzeros, 0);
  EXPECT_TRUE(at_limit.converged);
  EXPECT_EQ(must(lasso(a, y, {.lambda = 0.999 * at_limit.lambda_max, .tolerance = 1e-12})).nonzeros, 1);
  EXPECT_EQ(must(lasso(TestMatrix{10, 30, false}, y, {})).nonzeros, 0);
  EXPECT_TRUE(must(lasso(a, TestMatrix{10, 1, false}, {})).converged);
}

TEST(Lasso, KeepsFistasRateAndItsGapBoundsItsError) {
  const TestMatrix a = gaussian(30, 80, false, 6);
  const TestMatrix y = gaussian(30, 1, false, 7);
  const LassoSolution best = must(lasso(a, y, {.lambda_ratio = 0.02, .tolerance = 1e-12}));
  double squared_norm = 0;
  for (const double value : best.x) squared_norm += value * value;
  for (const std::size_t steps : {1, 3, 10, 30, 100}) {
    const LassoSolution early = must(lasso(a, y, {.lambda_ratio = 0.02, .max_iterations = steps, .restart = false}));
    EXPECT_FALSE(early.converged);
    EXPECT_EQ(early.iterations, steps);
    EXPECT_LE(early.objective - best.objective, 2 * early.lipschitz * squared_norm / std::pow(steps + 1, 2));
    EXPECT_LE(early.objective - best.objective, early.gap);
  }
}

TEST(Lasso, RestartsSaveIterations) {
  const TestMatrix a = gaussian(30, 80, false, 6);
  const TestMatrix y = gaussian(30, 1, false, 7);
  EXPECT_LT(2 * must(lasso(a, y, {.lambda_ratio = 0.02, .tolerance = 1e-10})).iterations,
            must(lasso(a, y, {.lambda_ratio = 0.02, .tolerance = 1e-10, .restart = false})).iterations);
}

TEST(Lasso, RecoversWhenPowerIterationMissesTheLargestDirection) {
  // One singular value of 1.1 among so many of 1 is barely seen in a dozen iterations.
  constexpr std::size_t kSize = 1500;
  TestMatrix a{kSize, kSize, false};
  for (std::size_t at = 0; at < kSize; ++at) a.set(at, at, at == 2 ? 1.1 : 1);
  TestMatrix y{kSize, 1, false};
  y.set(2, 0, 5);
  const LassoSolution solution = must(lasso(a, y, {.lambda = 1, .tolerance = 1e-12}));
  EXPECT_GT(solution.lipschitz, 1.21);
  EXPECT_NEAR(solution.x[2], (5 * 1.1 - 1) / 1.21, 1e-5);
}

TEST(Lasso, ThreadsAgreeWithOne) {
  const TestMatrix a = gaussian(301, 1000, true, 8);
  const TestMatrix y = gaussian(301, 1, true, 9);
  const LassoSolution one = must(lasso(a, y, {.lambda_ratio = 0.5}, {.threads = 1}));
  const LassoSolution three = must(lasso(a, y, {.lambda_ratio = 0.5}, {.threads = 3}));
  EXPECT_THAT(three.x, testing::Pointwise(testing::DoubleNear(1e-12), one.x));
}

TEST(Lasso, NamesWhatIsWrong) {
  TestMatrix a = gaussian(4, 6, true, 1);
  const TestMatrix y = gaussian(4, 1, false, 1);
  EXPECT_THAT(error_of(lasso(a, gaussian(6, 1, false, 1), {})), HasSubstr("A has 4 rows, but y has 6"));
  EXPECT_THAT(error_of(lasso(a, gaussian(2, 2, false, 1), {})), HasSubstr("one row or one column"));
  EXPECT_THAT(error_of(lasso(a, y, {.lambda = 0})), HasSubstr("above 0"));
  EXPECT_THAT(error_of(lasso(MatrixView{}, y, {})), HasSubstr("A is empty"));
  EXPECT_EQ(error_of(lasso(a, y, {}, {.progress = [](double) { return false; }})), kCancelled);
  a.set(2, 5, {0, NAN});
  EXPECT_THAT(error_of(lasso(a, y, {})), HasSubstr("A holds NaN at row 2, column 5"));
  a.set(0, 1, INFINITY);
  EXPECT_THAT(error_of(lasso(a, y, {})), HasSubstr("A holds infinity at row 0, column 1"));
}

// 2, 4 and 8 are PSK, and 16 is QAM.
TestMatrix symbols(const std::vector<unsigned>& orders, std::size_t count) {
  std::mt19937 random{10};
  TestMatrix sources{orders.size(), count, true};
  for (std::size_t row = 0; row < orders.size(); ++row) {
    for (std::size_t at = 0; at < count; ++at) {
      const auto symbol = static_cast<unsigned>(random() % orders[row]);
      const Number qam{2.0 * (symbol & 3) - 3, 2.0 * (symbol >> 2) - 3};
      sources.set(row, at, orders[row] == 16 ? qam / std::sqrt(10) : std::polar(1.0, 2 * pi * symbol / orders[row]));
    }
  }
  return sources;
}

TestMatrix mixed(const TestMatrix& mixing, const TestMatrix& sources) {
  TestMatrix mixtures{mixing.rows, sources.columns, mixing.is_complex};
  for (std::size_t row = 0; row < mixing.rows; ++row) {
    for (std::size_t at = 0; at < sources.columns; ++at) {
      Number sum{3, -2};
      for (std::size_t source = 0; source < sources.rows; ++source)
        sum += mixing.at(row, source) * sources.at(source, at);
      mixtures.set(row, at, sum);
    }
  }
  return mixtures;
}

double amari_index(const Separation& found, const TestMatrix& mixing) {
  const std::size_t count = mixing.columns;
  const auto gain = [&](std::size_t output, std::size_t source) {
    Number sum;
    for (std::size_t at = 0; at < mixing.rows; ++at)
      sum += found.unmixing[output * mixing.rows + at] * mixing.at(at, source);
    return std::abs(sum);
  };
  double total = 0;
  for (std::size_t line = 0; line < 2 * count; ++line) {
    double sum = 0;
    double largest = 0;
    for (std::size_t at = 0; at < count; ++at) {
      const double value = line < count ? gain(line, at) : gain(at, line - count);
      sum += value;
      largest = std::max(largest, value);
    }
    total += sum / largest - 1;
  }
  return total / static_cast<double>(2 * count * (count - 1));
}

TEST_P(EveryPath, IcaSeparatesPskAndQam) {
  for (const std::vector<unsigned>& orders : {std::vector{4U, 8U, 16U}, {2U, 2U, 4U}, {2U, 2U, 2U}}) {
    const TestMatrix mixing = gaussian(3, 3, true, 11);
    const TestMatrix mixtures = mixed(mixing, symbols(orders, 20'000));
    on_each([&](const Execution& execution) {
      const Separation found = must(fast_ica(mixtures, {}, execution));
      EXPECT_EQ(found.ran.device, execution.device);
      EXPECT_TRUE(found.converged);
      EXPECT_LT(amari_index(found, mixing), 0.01) << orders[1];
    });
  }
}

TEST_P(EveryPath, IcaOutputsMixBackIntoMoreChannelsThanSources) {
  for (const bool is_complex : {true, false}) {
    const TestMatrix mixing = gaussian(11, 9, is_complex, 12);
    const TestMatrix mixtures = mixed(mixing, symbols(std::vector(9, 2U), 1501));
    on_each([&](const Execution& execution) {
      const Separation found = must(fast_ica(mixtures, {.sources = 9}, execution));
      EXPECT_LT(amari_index(found, mixing), 0.03);
      const auto cells = found.sources.cells();
      const TestMatrix sources{9, 1501, found.is_complex, {cells.begin(), cells.end()}};
      ASSERT_EQ(cells.size(), 9 * 1501 * (is_complex ? 2 : 1));
      for (std::size_t channel = 0; channel < 11; ++channel) {
        for (const std::size_t at : {0, 700, 1500}) {
          Number sum = found.means[channel];
          for (std::size_t source = 0; source < 9; ++source)
            sum += found.mixing[channel * 9 + source] * sources.at(source, at);
          EXPECT_LT(std::abs(sum - mixtures.at(channel, at)), 1e-4);
        }
      }
    });
  }
}

TEST_P(EveryPath, IcaTakesTheSameStepsOnEveryPath) {
  const TestMatrix mixtures = mixed(gaussian(3, 3, true, 13), symbols({2, 4, 16}, 777));
  const Separation reference = must(fast_ica(mixtures, {.max_rounds = 2}, {.device = Device::cpu}));
  EXPECT_FALSE(reference.converged);
  on_each([&](const Execution& execution) {
    const Separation found = must(fast_ica(mixtures, {.max_rounds = 2}, execution));
    for (std::size_t at = 0; at < 9; ++at) EXPECT_LT(std::abs(found.unmixing[at] - reference.unmixing[at]), 1e-4);
  });
}

TEST(Ica, NamesWhatIsWrong) {
  const TestMatrix two_in_three = mixed(gaussian(3, 2, true, 14), symbols({4, 4}, 500));
  EXPECT_THAT(error_of(fast_ica(two_in_three, {})), HasSubstr("only 2 independent signals"));
  EXPECT_THAT(error_of(fast_ica(two_in_three, {.sources = 4})), HasSubstr("1 to 3 sources"));
  EXPECT_THAT(error_of(fast_ica(TestMatrix{2, 100, true}, {})), HasSubstr("constant"));
  EXPECT_THAT(error_of(fast_ica(gaussian(3, 5, true, 1), {})), HasSubstr("too few samples"));
  EXPECT_THAT(error_of(fast_ica(gaussian(1, 50, true, 1), {})), HasSubstr("only one channel"));
  EXPECT_THAT(error_of(fast_ica(gaussian(65, 500, false, 1), {})), HasSubstr("limit of 64"));
}

struct Sigmas {
  double range_m = 0;  // 0 leaves the measurement out
  double bearing_rad = 0;
  double power_db = 0;
};

constexpr double kReferenceDb = -7;
constexpr double kExponent = 2.7;
constexpr std::array<Sigmas, 4> kKinds{{{.range_m = 3}, {.bearing_rad = 0.004}, {.power_db = 0.05}, {3, 0.004, 0.05}}};
const std::vector<Position> kScattered{{0, 0}, {1000, 100}, {900, 1200}, {-200, 800}, {400, -500}};

LocateProblem observed(const std::vector<Position>& places, Position emitter, Sigmas sigmas,
                       std::mt19937* random = nullptr) {
  const auto measured = [&](double value, double sigma) -> std::optional<Measured> {
    if (sigma == 0) return std::nullopt;
    return Measured{value + (random ? std::normal_distribution<>{0, sigma}(*random) : 0), sigma};
  };
  LocateProblem problem{.path_loss_exponent = kExponent};
  for (const Position& place : places) {
    const double east = emitter.east - place.east;
    const double north = emitter.north - place.north;
    const double range = std::hypot(east, north, emitter.up - place.up);
    problem.sensors.push_back({place, measured(0.25 + range / kSpeedOfLight, sigmas.range_m / kSpeedOfLight),
                               measured(std::atan2(east, north) + 2 * pi, sigmas.bearing_rad),
                               measured(kReferenceDb - 10 * kExponent * std::log10(range), sigmas.power_db)});
  }
  return problem;
}

double miss(const Fix& fix, Position truth) {
  return std::hypot(fix.position.east - truth.east, fix.position.north - truth.north, fix.position.up - truth.up);
}

double trace_of(const Fix& fix) { return fix.covariance[0][0] + fix.covariance[1][1]; }

TEST(Locate, NoiselessDataGivesThePosition) {
  // The second lies due south of a sensor, where bearings wrap.
  for (const Position emitter : {Position{310, 420}, {0, -900}, {6000, -2500}, {995, 103}}) {
    for (const Sigmas sigmas : kKinds) {
      const Location found = must(locate(observed(kScattered, emitter, sigmas)));
      EXPECT_LT(miss(found.fixes[0], emitter), 1e-3) << emitter.east;
      EXPECT_TRUE(found.fixes[0].converged && found.is_consistent);
      EXPECT_NEAR(found.fixes[0].reference_power_db.value_or(0), sigmas.power_db == 0 ? 0 : kReferenceDb, 1e-5);
    }
  }
}

TEST(Locate, ASensorWithAPoorClockHardlyMovesThePosition) {
  LocateProblem problem = observed(kScattered, {310, 420}, kKinds[0]);
  problem.sensors[2].arrival_s = Measured{0.25 + 2e-5, 1e-3};
  EXPECT_LT(miss(must(locate(problem)).fixes[0], {310, 420}), 0.01);
}

TEST(Locate, BoundsOnACircleHaveTheirClosedForms) {
  constexpr double kRadius = 700;
  for (const int count : {3, 4, 7}) {
    std::vector<Position> circle;
    circle.reserve(count);
    for (int at = 0; at < count; ++at)
      circle.push_back({50 + kRadius * std::cos(2 * pi * at / count), 20 + kRadius * std::sin(2 * pi * at / count)});
    const std::array<double, 3> sigmas_m{3, kRadius * 0.004, kRadius * 0.05 * std::numbers::ln10 / (10 * kExponent)};
    for (std::size_t kind = 0; kind < 3; ++kind) {
      const Fix fix = must(locate(observed(circle, {50, 20}, kKinds[kind]))).fixes[0];
      const double trace = 4 * sigmas_m[kind] * sigmas_m[kind] / count;
      EXPECT_NEAR(trace_of(fix), trace, 1e-6 * trace);
      EXPECT_NEAR(fix.ellipse.semi_major_m, std::sqrt(5.991 * trace / 2), 1e-4);
    }
  }
}

TEST(Locate, ErrorsReachTheBoundAndFallInTheEllipse) {
  constexpr int kTrials = 250;
  constexpr Position kEmitter{1400, 1500};
  std::mt19937 random{15};
  for (const Sigmas sigmas : kKinds) {
    double squared_error = 0;
    int inside = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      const Location found = must(locate(observed(kScattered, kEmitter, sigmas, &random)));
      const Fix& fix = found.fixes[0];
      squared_error += std::pow(miss(fix, kEmitter), 2) / kTrials;
      const Number error = Number{fix.position.north - kEmitter.north, fix.position.east - kEmitter.east} *
                           std::polar(1.0, -fix.ellipse.bearing_rad);
      inside += std::hypot(error.real() / fix.ellipse.semi_major_m, error.imag() / fix.ellipse.semi_minor_m) <= 1;
    }
    EXPECT_NEAR(squared_error / trace_of(must(locate(observed(kScattered, kEmitter, sigmas))).fixes[0]), 1, 0.25);
    EXPECT_NEAR(inside, 0.95 * kTrials, 0.04 * kTrials);
  }
}

TEST(Locate, ReportsEachPositionThatFits) {
  const auto is_near = [](Position truth) {
    return testing::Truly([=](const Fix& fix) { return miss(fix, truth) < 1e-3; });
  };
  EXPECT_THAT(must(locate(observed({{0, 0}, {400, 0}, {900, 0}, {1500, 0}}, {600, 350}, kKinds[0]))).fixes,
              testing::UnorderedElementsAre(is_near({600, 350}), is_near({600, -350})));

  const std::vector<Position> three{{0, 0}, {1000, 0}, {0, 1000}};
  const Location behind_a_sensor = must(locate(observed(three, {-400, -500}, kKinds[0])));
  ASSERT_EQ(behind_a_sensor.fixes.size(), 2);
  EXPECT_THAT(behind_a_sensor.fixes, testing::Contains(is_near({-400, -500})));
  EXPECT_LT(behind_a_sensor.fixes[1].chi_squared, 1e-9);
  EXPECT_EQ(must(locate(observed(three, {300, 300}, kKinds[0]))).fixes.size(), 1);
}

TEST(Locate, UsesOrEstimatesTheHeight) {
  constexpr Position kEmitter{300, 500, 800};
  LocateProblem problem =
      observed({{0, 0, 0}, {1000, 0, 300}, {0, 1000, 50}, {900, 900, 600}, {500, -300, 20}, {-400, 300, 900}}, kEmitter,
               kKinds[0]);
  EXPECT_FALSE(must(locate(problem)).is_consistent);
  problem.emitter_up = 800;
  EXPECT_LT(miss(must(locate(problem)).fixes[0], kEmitter), 1e-3);
  problem.emitter_up.reset();
  const Fix fix = must(locate(problem)).fixes[0];
  EXPECT_LT(miss(fix, kEmitter), 1e-3);
  EXPECT_GT(fix.covariance[2][2], 0);
}

TEST(Locate, SingularGeometryIsAnError) {
  const std::vector<Position> line{{0, 0}, {100, 100}, {300, 300}};
  EXPECT_THAT(error_of(locate(observed(line, {900, 900}, kKinds[1]))), HasSubstr("singular"));
  EXPECT_THAT(error_of(locate(observed(line, {900, 900}, kKinds[0]))), HasSubstr("singular"));
  EXPECT_THAT(error_of(locate(observed(line, {200, 200}, kKinds[0]))), HasSubstr("singular"));
  EXPECT_THAT(error_of(locate(observed({{5, 5}, {5, 5}, {5, 5}}, {0, 90}, kKinds[3]))), HasSubstr("singular"));
  EXPECT_THAT(error_of(locate(observed({{0, 0}, {9, 0}}, {1, 1}, kKinds[0]))), HasSubstr("1 of the 2 equations"));
  EXPECT_THAT(error_of(locate(observed(line, {1, 2}, {.bearing_rad = -1}))),
              HasSubstr("sensor 1: the sigma of its bearing"));
  EXPECT_THAT(error_of(locate(observed(line, {NAN, 2}, kKinds[0]))), HasSubstr("out of range"));
}

}  // namespace
}  // namespace warpglass::dsp
