#include <fmt/core.h>

#include <algorithm>

#include "base/units.hpp"
#include "cli/signal/analysis_command.hpp"
#include "cli/signal/flags.hpp"
#include "cli/terminal.hpp"
#include "formats/captures/npy.hpp"
#include "server/signal/estimator_json.hpp"
#include "server/signal/request_arrays.hpp"

namespace warpglass::cli {
namespace {

constexpr std::size_t kListedCoefficients = 20;

std::vector<std::complex<double>> coefficients_of(const dsp::LassoSolution& solution) {
  std::vector<std::complex<double>> x;
  for (std::size_t at = 0; at < solution.x.size(); at += solution.is_complex ? 2 : 1)
    x.emplace_back(solution.x[at], solution.is_complex ? solution.x[at + 1] : 0);
  return x;
}

std::string lasso_text(const dsp::LassoSolution& solution) {
  const std::vector<std::complex<double>> x = coefficients_of(solution);
  std::string text = fmt::format("{} of {} coefficients are not 0, at a lambda of {:.4g} (from {:.4g} on, none is).\n",
                                 format_count(static_cast<std::int64_t>(solution.nonzeros)),
                                 format_count(std::ssize(x)), solution.lambda, solution.lambda_max);
  text +=
      fmt::format("The objective is {:.8g}, within {:.2g} of its minimum, after {} on the {}.\n", solution.objective,
                  solution.gap, count_of(static_cast<std::int64_t>(solution.iterations), "iteration", "iterations"),
                  solution.ran.device == dsp::Device::cuda ? "GPU" : "CPU");
  std::vector<std::size_t> support;
  for (std::size_t at = 0; at < x.size(); ++at) {
    if (x[at] != 0.0) support.push_back(at);
  }
  std::stable_sort(support.begin(), support.end(), [&](auto a, auto b) { return std::norm(x[a]) > std::norm(x[b]); });
  if (!support.empty()) text += fmt::format("\n{:>9}  {:>12}\n", "Index", "Value");
  for (const std::size_t at : std::span{support}.first(std::min(support.size(), kListedCoefficients))) {
    text += fmt::format("{:>9}  {:>12.6g}", at, x[at].real());
    text += solution.is_complex ? fmt::format(" {:+.6g}j\n", x[at].imag()) : "\n";
  }
  if (support.size() > kListedCoefficients) text += "These are the largest. --json or -o x.npy gives all.\n";
  return text;
}

class LassoCommand final : public Command {
 public:
  Usage usage() const override {
    return {.name = "signal lasso",
            .operands = "A Y",
            .summary = "A sparse x with Ax near y: minimises |Ax - y|^2 / 2 + lambda * sum |x|",
            .examples =
                "A is a matrix and Y a vector, real or complex, each a .npy file or numbers as text.\n"
                "The exit status is 1 when the tolerance was not reached.\n\n"
                "  warpglass signal lasso dictionary.npy measured.npy --lambda 0.05 -o x.npy",
            .least_operands = 2,
            .most_operands = 2};
  }

  std::vector<Option> options() override {
    std::vector<Option> all{
        option("--lambda", "L", "The weight of the penalty", options_.lambda, number_between(0, 1e300)),
        option("--lambda-ratio", "R", "Or its share of the least that makes x zero (0.1)", ratio_,
               number_between(0, 1)),
        option("--tolerance", "T", "Of the duality gap, over |y|^2 / 2 (1e-6)", options_.tolerance,
               number_between(1e-15, 0.1)),
        option("--max-iterations", "N", "(10000)", options_.max_iterations,
               integer_between(1, dsp::kMostLassoIterations)),
        flag("--no-restart", "Plain FISTA, which never drops its momentum", no_restart_),
        option("--device", "DEVICE", "auto, cpu or cuda (auto)", device_, gpu::parse_choice)};
    for (Option& each : output_.options()) all.push_back(std::move(each));
    return all;
  }

  Result<int> run(const std::vector<std::string>& files) override {
    if (options_.lambda && ratio_) return Error{"give --lambda or --lambda-ratio, not both"};
    options_.lambda_ratio = ratio_.value_or(options_.lambda_ratio);
    options_.restart = !no_restart_;
    if (const Status free = output_.check(files); !free) return free.error();
    const auto a = formats::read_number_array(files[0]);
    if (!a) return a.error();
    const auto y = formats::read_number_array(files[1]);
    if (!y) return y.error();

    const auto solution = solve(*a, *y);
    if (!solution) return solution.error();
    if (!solution->ran.notice.empty()) remark("note", {solution->ran.notice});
    if (const Status shown = show(*solution); !shown) return shown.error();
    if (solution->converged) return kDone;
    remark("warning", {"the tolerance was not reached", "raise --max-iterations or --tolerance"});
    return kGateFailed;
  }

 private:
  Result<dsp::LassoSolution> solve(const formats::NumberArray& a, const formats::NumberArray& y) const {
    ProgressBar bar{"Solving"};
    const auto progress = [&](double share) {
      bar.show(share);
      return true;
    };
    return dsp::lasso(service::view_of(a), service::view_of(y), options_, {.device = device_, .progress = progress});
  }

  Status show(const dsp::LassoSolution& solution) const {
    const auto json = [&](JsonWriter& writer) {
      service::write_lasso(writer, solution);
      service::write_parts(writer, {"x", solution.x, solution.is_complex});
    };
    const auto npy = [&] {
      const std::vector<std::complex<double>> x = coefficients_of(solution);
      return solution.is_complex ? formats::npy_file(x, {x.size()}) : formats::npy_file(solution.x, {x.size()});
    };
    return output_.deliver({.text = [&] { return lasso_text(solution); }, .json = json, .npy = npy});
  }

  dsp::LassoOptions options_;
  std::optional<double> ratio_;
  bool no_restart_ = false;
  dsp::Device device_ = dsp::Device::automatic;
  OutputFlags output_{{".npy"}};
};

}  // namespace

std::unique_ptr<Command> signal_lasso_command() { return std::make_unique<LassoCommand>(); }

}  // namespace warpglass::cli
