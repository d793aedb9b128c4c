#pragma once

#include <memory>
#include <string>

#include "base/result.hpp"
#include "signal/execution.hpp"
#include "signal/scan/series.hpp"

namespace warpglass::scan {

// A user's classifier in ONNX, run by an ONNX Runtime that is loaded when needed. docs/scan.md gives its input and
// output.
class Model {
 public:
  // The burst's bandwidth is a quarter of the rate of the samples that a model gets.
  static constexpr double kOversampling = 4;
  static constexpr std::size_t kMostWindows = 16;

  static Result<Model> load(const std::string& path, dsp::Device device);

  struct Answer {
    std::string label;
    double probability = 0;
  };
  // The mean over the windows that the samples fill; too few for one are repeated. Threads may call it at once.
  Result<Answer> classify(IqView samples) const;

  std::size_t window() const;
  dsp::Device device() const;

 private:
  struct Session;
  explicit Model(std::shared_ptr<const Session> session) : session_(std::move(session)) {}

  std::shared_ptr<const Session> session_;
};

}  // namespace warpglass::scan
