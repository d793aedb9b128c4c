warpglass_library(kernels
  SOURCES attribution.cpp ceiling.cpp chains.cpp distribution.cpp kernel_findings.cpp kernel_fold.cpp kernel_kind.cpp
          kernel_search.cpp kernel_tally.cpp launch_rules.cpp least_squares.cpp matrix_rules.cpp occupancy.cpp operator_work.cpp
          regression.cpp roofline.cpp rules.cpp time_shares.cpp variation.cpp warp_rules.cpp
  USES warpglass_analysis_basics)

warpglass_tests(kernels
  SOURCES attribution_test.cpp recordings_test.cpp rules_test.cpp table_test.cpp
  USES warpglass_kernels warpglass_formats Boost::json)
warpglass_use_toolkit_cupti(kernels_test)
