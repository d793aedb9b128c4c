#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "chart/chart.hpp"
#include "chart/options.hpp"
#include "gpu/placement.hpp"

namespace warpglass::chart {

struct Batch {
  std::vector<Result<std::string>> pictures;  // one for each chart: a bad one does not stop the others
  gpu::Placement placement;
};

// Renders many charts at once, on every core or on a GPU, with the same bytes either way. It keeps its memory between
// calls. One thread may use it at a time.
class BatchRenderer {
 public:
  // 0 cores means all.
  explicit BatchRenderer(gpu::Choice device = gpu::Choice::automatic, std::size_t cores = 0);
  ~BatchRenderer();

  // Fails when the options are bad, or when a GPU was asked for by name and cannot be used.
  Result<Batch> render(std::span<const Chart> charts, const Options& options = {});

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace warpglass::chart
