#pragma once

#include <memory>

#include "analysis/kernels/kernel_facts.hpp"
#include "model/catalog.hpp"
#include "model/timeline.hpp"

namespace warpglass {

// Gathers the facts about kernels in one pass, in memory that does not grow with the run.
class KernelFold {
 public:
  // The catalog must outlive the fold. `steady` is the default range when nothing repeats.
  KernelFold(const Catalog& catalog, TimeRange steady);
  KernelFold(KernelFold&&) noexcept;
  ~KernelFold();

  // Takes every span, the host's too, and every sample, merged in order of their start.
  void add(const Span& span);
  void add(const Sample& sample);
  KernelFacts finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warpglass
