add_subdirectory(health)
# What the kernels share with the rest.
warpglass_library(analysis_basics SOURCES call_errors.cpp coverage.cpp intervals.cpp vocabulary.cpp USES warpglass_model)
add_subdirectory(kernels)

warpglass_library(analysis
  SOURCES allocation_stacks.cpp analysis.cpp caveats.cpp endings.cpp even_series.cpp growth.cpp oscillation.cpp
          places.cpp ranks.cpp run_fold.cpp
          findings/failure_rules.cpp findings/findings.cpp findings/host_rules.cpp findings/run_rules.cpp
          findings/traced_run.cpp findings/transfer_rules.cpp findings/verdict.cpp
          idle/gap_judge.cpp idle/host_history.cpp idle/idle_fold.cpp idle/ledger.cpp idle/request_waits.cpp
          steps/change.cpp steps/cutting.cpp steps/rhythm.cpp steps/steps.cpp
          totals/devices.cpp totals/memory.cpp totals/ranges.cpp totals/readings.cpp totals/time_account.cpp
          totals/totals.cpp totals/traffic.cpp
  USES warpglass_health warpglass_kernels
  PRIVATE_USES warpglass_signal)
add_subdirectory(diff)

warpglass_tests(analysis
  SOURCES real_runs_test.cpp findings/findings_test.cpp findings/thresholds_test.cpp findings/verdict_test.cpp
          steps/steps_test.cpp totals/totals_test.cpp
  USES warpglass_analysis warpglass_formats Boost::json)
