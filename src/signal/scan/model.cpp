#include "signal/scan/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "signal/scan/onnx_runtime.hpp"
#include "signal/scan/scan.hpp"

namespace warpglass::scan {
namespace {

constexpr std::int64_t kUsualWindow = 1024;
constexpr std::int64_t kLongestWindow = 1 << 16;

Result<onnx::Owned> open_session(onnx::Calls calls, onnx::Handle env, const std::string& path, bool on_cuda) {
  const onnx::Owned options = calls.make(onnx::Kind::session_options, onnx::kCreateSessionOptions);
  calls.call(onnx::kSetIntraOpNumThreads, options.get(), 1);
  if (on_cuda) {
    const onnx::Owned cuda = calls.make(onnx::Kind::cuda_options, onnx::kCreateCudaProviderOptions);
    calls.call(onnx::kAppendCudaProvider, options.get(), cuda.get());
    if (!calls.status())
      return Error{calls.status().error().while_doing("starting ONNX Runtime's CUDA provider").message,
                   "use --device cpu"};
  }
  onnx::Owned session = calls.make(onnx::Kind::session, onnx::kCreateSession, env, path.c_str(), options.get());
  if (!calls.status()) return calls.status().error();
  return session;
}

// [1, 2, N] or [1, N, 2], with the sizes that the model leaves open filled in.
Result<std::vector<std::int64_t>> input_shape(onnx::Calls calls, onnx::Handle session) {
  std::size_t inputs = 0;
  calls.call(onnx::kSessionGetInputCount, session, &inputs);
  if (inputs != 1) return Error{fmt::format("the model has {} inputs, and must have one", inputs)};
  const onnx::Owned type = calls.make(onnx::Kind::type_info, onnx::kSessionGetInputTypeInfo, session, std::size_t{0});
  onnx::Handle tensor = nullptr;
  calls.call(onnx::kCastTypeInfoToTensorInfo, type.get(), &tensor);
  if (!tensor) return Error{"the model's input is not a tensor"};
  int element = 0;
  std::size_t rank = 0;
  calls.call(onnx::kGetTensorElementType, tensor, &element);
  calls.call(onnx::kGetDimensionsCount, tensor, &rank);
  std::vector<std::int64_t> shape(rank);
  calls.call(onnx::kGetDimensions, tensor, shape.data(), rank);
  if (element != onnx::kFloat || rank != 3 || shape[0] > 1 || (shape[1] != 2 && shape[2] != 2) ||
      std::max(shape[1], shape[2]) > kLongestWindow) {
    return Error{fmt::format("the model's input has shape [{}]{}", fmt::join(shape, ", "),
                             element == onnx::kFloat ? "" : " and is not float32"),
                 fmt::format("it must be float32 [1, 2, N] or [1, N, 2], with N up to {}", kLongestWindow)};
  }
  shape[0] = 1;
  for (std::int64_t& size : shape) size = size > 0 ? size : kUsualWindow;
  return shape;
}

// Scores that are probabilities already are left alone.
void to_probabilities(Wave& scores) {
  const auto [lowest, highest] = std::minmax_element(scores.begin(), scores.end());
  if (*lowest >= 0 && std::abs(std::accumulate(scores.begin(), scores.end(), 0.0) - 1) < 1e-3) return;
  const float top = *highest;
  float sum = 0;
  for (float& score : scores) sum += score = std::exp(score - top);
  for (float& score : scores) score /= sum;
}

}  // namespace

struct Model::Session {
  onnx::Calls calls;
  onnx::Owned env;
  onnx::Owned session;
  dsp::Device device;
  std::vector<std::int64_t> shape;
  std::string input;
  std::string output;
  std::vector<std::string> labels;

  Result<Wave> scores(Wave& values) const {
    onnx::Calls run = calls;
    const onnx::Owned memory = run.make(onnx::Kind::memory_info, onnx::kCreateCpuMemoryInfo, 0, 0);
    const onnx::Owned tensor = run.make(onnx::Kind::value, onnx::kCreateTensorWithData, memory.get(), values.data(),
                                        values.size() * sizeof(float), shape.data(), shape.size(), onnx::kFloat);
    const onnx::Handle given = tensor.get();
    const onnx::Text input_name = input.c_str();
    const onnx::Text output_name = output.c_str();
    const onnx::Owned result = run.make(onnx::Kind::value, onnx::kRun, session.get(), nullptr, &input_name, &given,
                                        std::size_t{1}, &output_name, std::size_t{1});
    const onnx::Owned form = run.make(onnx::Kind::shape, onnx::kGetTensorTypeAndShape, result.get());
    int element = 0;
    std::size_t count = 0;
    void* data = nullptr;
    run.call(onnx::kGetTensorElementType, form.get(), &element);
    run.call(onnx::kGetTensorShapeElementCount, form.get(), &count);
    run.call(onnx::kGetTensorMutableData, result.get(), &data);
    if (!run.status()) return run.status().error().while_doing("running the model");
    if (element != onnx::kFloat) return Error{"the model's output is not float32"};
    if (count != labels.size()) {
      return Error{fmt::format("the model gives {} scores for {} classes", count, labels.size()),
                   "name its classes in its metadata, under \"labels\" and with commas between them"};
    }
    Wave found{static_cast<const float*>(data), static_cast<const float*>(data) + count};
    if (!std::isfinite(mean(found))) return Error{"the model gives a score that is NaN or infinite"};
    return found;
  }
};

Result<Model> Model::load(const std::string& path, dsp::Device device) {
  auto calls = onnx::Calls::load();
  if (!calls) return calls.error();
  onnx::Owned env = calls->make(onnx::Kind::env, onnx::kCreateEnv, onnx::kLogNothing, "warpglass");
  calls->call(onnx::kDisableTelemetryEvents, env.get());
  bool on_cuda = device != dsp::Device::cpu;
  auto opened = open_session(*calls, env.get(), path, on_cuda);
  if (!opened && device == dsp::Device::automatic) opened = open_session(*calls, env.get(), path, on_cuda = false);
  if (!opened) return opened.error().while_doing(path);
  const onnx::Handle handle = opened->get();
  const auto shape = input_shape(*calls, handle);
  if (!shape) return shape.error().while_doing(path);

  const auto session = std::make_shared<Session>(
      Session{*calls, std::move(env), std::move(*opened), on_cuda ? dsp::Device::cuda : dsp::Device::cpu, *shape});
  onnx::Handle allocator = nullptr;
  calls->call(onnx::kGetAllocatorWithDefaultOptions, &allocator);
  session->input = calls->text(allocator, onnx::kSessionGetInputName, handle, std::size_t{0}, allocator);
  session->output = calls->text(allocator, onnx::kSessionGetOutputName, handle, std::size_t{0}, allocator);
  const onnx::Owned metadata = calls->make(onnx::Kind::metadata, onnx::kSessionGetModelMetadata, handle);
  const std::string labels = calls->text(allocator, onnx::kLookupCustomMetadata, metadata.get(), allocator, "labels");
  if (!calls->status()) return calls->status().error().while_doing(path);
  for (const std::string_view label : split(labels, ',')) session->labels.emplace_back(trimmed(label));
  const auto own_names = enum_names(Modulation{});
  if (labels.empty()) session->labels.assign(own_names.begin(), own_names.end());

  // A model that cannot answer should say so before a long scan, and not after it.
  const Model model{session};
  if (const auto trial = model.classify(Iq{{1, 0}, {0, 1}, {-1, 0}}); !trial) return trial.error().while_doing(path);
  return model;
}

std::size_t Model::window() const { return static_cast<std::size_t>(session_->shape[1] * session_->shape[2] / 2); }

dsp::Device Model::device() const { return session_->device; }

Result<Model::Answer> Model::classify(IqView samples) const {
  const std::size_t length = window();
  const std::size_t windows = std::clamp<std::size_t>(samples.size() / length, 1, kMostWindows);
  const bool is_planar = session_->shape[1] == 2;
  Wave sums(session_->labels.size());
  for (std::size_t index = 0; index < windows; ++index) {
    Wave values(2 * length);
    for (std::size_t at = 0; at < length; ++at) {
      const Complex sample = samples[(index * length + at) % samples.size()];
      values[is_planar ? at : 2 * at] = sample.real();
      values[is_planar ? length + at : 2 * at + 1] = sample.imag();
    }
    auto scores = session_->scores(values);
    if (!scores) return scores.error();
    to_probabilities(*scores);
    std::transform(sums.begin(), sums.end(), scores->begin(), sums.begin(), std::plus{});
  }
  const auto best = std::max_element(sums.begin(), sums.end());
  return Answer{session_->labels[best - sums.begin()], *best / static_cast<double>(windows)};
}

}  // namespace warpglass::scan
