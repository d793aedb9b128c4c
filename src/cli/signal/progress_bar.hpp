#pragma once

#include <string>

#include "base/time.hpp"

namespace warpglass::cli {

// On standard error, if that is a terminal, once the work has lasted long enough to wonder about. It is wiped at the
// end.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ~ProgressBar();

  // One thread at a time.
  void show(double share);

 private:
  std::string label_;
  Time start_ = now();
  Time next_;
  bool is_wanted_;
  bool is_shown_ = false;
};

}  // namespace warpglass::cli
