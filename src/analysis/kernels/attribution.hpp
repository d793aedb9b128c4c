#pragma once

#include <unordered_map>

#include "analysis/coverage.hpp"
#include "analysis/kernels/kernel_facts.hpp"
#include "analysis/kernels/regression.hpp"
#include "model/catalog.hpp"
#include "model/sensor_table.hpp"
#include "model/timeline.hpp"

namespace warpglass {

// The counters of one device's kernels.
struct DeviceCounters {
  std::unordered_map<NameId, KernelCounters> kernels;
  std::string absent;                 // why no kernel has any
  std::optional<double> sm_clock_hz;  // while kernels ran

  KernelCounters of(NameId name) const;
};

// Shares out one device's counter samples and power readings among the kernels that ran during them.
class Attribution {
 public:
  Attribution(const Catalog& catalog, DeviceId device, TimeRange steady);

  // Device work and samples, merged in order of start.
  void add(const Span& work);
  void add_counters(TimeRange interval, const SensorValues& values);
  void add_power(Time at, double watts);
  DeviceCounters finish();

 private:
  // The mean of the readings that a kernel had to itself, for ratios that cannot be solved.
  struct OwnReadings {
    double count = 0;
    double sum = 0;
    double squares = 0;

    void add(std::optional<double> reading);
    std::optional<Estimate> mean() const;
  };
  struct OfColumn {
    NameId name{};
    double launches = 0;
    Duration time_under_power_readings{};
    OwnReadings l1_hit;
    OwnReadings l2_hit;
    OwnReadings threads_per_warp;
  };
  struct IdleSamples {
    std::int64_t all = 0;
    std::int64_t active = 0;
  };

  Column column_for(const Span& work);
  bool is_traced(TimeRange interval) const;
  bool can_afford(std::size_t columns);
  void close_sample();
  bool note_idle_sample(bool is_active);
  void note_own_sample(OfColumn& column) const;
  void solve_rates(std::vector<KernelCounters>& counters) const;
  void solve_power(std::vector<KernelCounters>& counters) const;
  std::string why_absent() const;

  TimeRange steady_;
  DeviceCoverage trace_;
  bool has_counter_source_ = false;
  std::string why_no_better_source_;
  std::unordered_map<NameId, Column> column_of_;
  std::vector<OfColumn> columns_{kOtherColumn + 1};

  TimeShares counter_shares_;
  Regression counters_;
  std::optional<TimeRange> open_;  // the sample that later work may still fall into
  SensorValues open_values_;
  std::int64_t samples_ = 0;
  std::int64_t products_spent_ = 0;
  double busy_samples_ = 0;
  double busy_clock_sum_ = 0;

  // Samples with none of our work near them show whether another program uses the device.
  IdleSamples idle_;
  IdleSamples idle_since_work_;
  std::int64_t idle_streak_ = 0;
  bool last_was_active_ = false;

  TimeShares power_shares_;
  Regression power_{1, false};
  std::optional<Time> last_power_reading_;
};

}  // namespace warpglass
