#pragma once

#include <map>

#include "analysis/analysis.hpp"

namespace warpglass {

// Time and launches.
struct Spending {
  double seconds = 0;
  double count = 0;
};
using Spendings = std::map<std::string, Spending, std::less<>>;

// Where the time of one step, or of one whole run, goes.
struct Budget {
  double seconds = 0;
  Spendings parts;  // compute, communication, copies and idle time, which add up to `seconds`
  Spendings idle;   // by cause
  Spendings kernels;

  // Adds the other, multiplied.
  void add(const Budget& other, double factor);
};

// What a comparison needs of one run.
struct RunSummary {
  std::string file;
  std::string device;  // its name, which may be empty
  std::int64_t sm_count = 0;
  std::int64_t device_count = 0;
  std::string damage;  // why it is not a whole run

  Budget whole;
  std::optional<Budget> step;
  double steps = 0;
  bool steps_are_marked = false;  // by the program's own ranges
  // The mean steps of successive stretches, which are far more nearly independent than single steps.
  std::vector<double> batch_means;
  std::vector<Finding> findings;
};

// Fails for a run with no device work.
Result<RunSummary> summarise_run(const Analysis& analysis, const std::string& file);

}  // namespace warpglass
