warpglass_library(diff
  SOURCES comparison.cpp interval.cpp run_summary.cpp step_units.cpp
  USES warpglass_analysis)

warpglass_tests(diff SOURCES diff_test.cpp USES warpglass_diff)
