warpglass_library(kernels
  SOURCES distribution.cpp kernel_findings.cpp kernel_fold.cpp kernel_tally.cpp occupancy.cpp
  USES warpglass_model)

warpglass_tests(kernels SOURCES table_test.cpp USES warpglass_kernels)
warpglass_use_toolkit_cupti(kernels_test)
