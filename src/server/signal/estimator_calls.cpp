#include "server/signal/calls.hpp"
#include "server/signal/estimator_json.hpp"

namespace warpglass::service {

Status call_lasso(Call& call) {
  Fields& params = call.params;
  dsp::LassoOptions options{.lambda = params.number("lambda", 0, 1e300)};
  options.lambda_ratio = params.number("lambda_ratio", 0, 1).value_or(options.lambda_ratio);
  options.tolerance = params.number("tolerance", 1e-15, 0.1).value_or(options.tolerance);
  options.max_iterations =
      params.count("max_iterations", 1, dsp::kMostLassoIterations).value_or(options.max_iterations);
  options.restart = params.truth("restart").value_or(options.restart);
  if (!params.status()) return params.status();
  auto a = RequestArray::read(call.request, call.object, "a");
  if (!a) return a.error();
  auto y = RequestArray::read(call.request, call.object, "y");
  if (!y) return y.error();
  const dsp::MatrixView matrix = a->matrix();
  if (Status room = call.reply.make_room(2 * matrix.columns); !room) return room;

  const auto solution = dsp::lasso(matrix, y->matrix(), options, call.execution);
  if (!solution) return solution.error();
  call.samples_read = matrix.rows * matrix.columns;
  write_lasso(call.reply.json(), *solution);
  call.reply.parts({"x", solution->x, solution->is_complex});
  return {};
}

Status call_ica(Call& call) {
  Fields& params = call.params;
  dsp::IcaOptions options{.sources = params.count("sources", 1, dsp::kMostIcaChannels)};
  options.tolerance = params.number("tolerance", 1e-12, 0.1).value_or(options.tolerance);
  options.max_rounds = params.count("max_iterations", 1, dsp::kMostIcaRounds).value_or(options.max_rounds);
  const bool wants_sources = params.truth("return_sources").value_or(true);
  if (!params.status()) return params.status();
  const auto mixtures = call.input.channels();
  if (!mixtures) return mixtures.error();
  const std::size_t numbers = options.sources.value_or(mixtures->rows) * mixtures->floats_per_row();
  if (Status room = call.reply.make_room(wants_sources ? numbers : 0); !room) return room;

  const auto separation = dsp::fast_ica(*mixtures, options, call.execution);
  if (!separation) return separation.error();
  call.samples_read = mixtures->rows * mixtures->columns;
  write_separation(call.reply.json(), *separation);
  for (const NamedArray& array : arrays_of(*separation)) call.reply.parts(array);
  if (wants_sources) call.reply.parts("sources", separation->sources, separation->is_complex);
  return {};
}

Status call_locate(Call& call) {
  constexpr double kAny = 1e12;
  Fields& params = call.params;
  dsp::LocateProblem problem{.reference_power_db = params.number("reference_power_db", -kAny, kAny),
                             .emitter_up = params.number("up_m", -kAny, kAny).value_or(0)};
  problem.path_loss_exponent = params.number("path_loss_exponent", 0.1, 10).value_or(problem.path_loss_exponent);
  if (params.truth("estimate_height").value_or(false)) problem.emitter_up.reset();
  if (!params.status()) return params.status();
  const auto records = formats::named_numbers_of(call.object["sensors"], "sensor");
  auto sensors = records ? sensors_of(*records) : records.error();
  if (!sensors) return sensors.error();
  problem.sensors = std::move(*sensors);

  const auto location = dsp::locate(problem);
  if (!location) return location.error();
  write_location(call.reply.json(), *location);
  return {};
}

}  // namespace warpglass::service
