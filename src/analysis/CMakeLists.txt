add_subdirectory(kernels)

warpglass_library(analysis
  SOURCES analysis.cpp caveats.cpp coverage.cpp intervals.cpp places.cpp vocabulary.cpp
          totals/devices.cpp totals/memory.cpp totals/ranges.cpp totals/readings.cpp totals/time_account.cpp
          totals/totals.cpp totals/traffic.cpp
  USES warpglass_kernels)

warpglass_tests(analysis SOURCES totals/totals_test.cpp USES warpglass_analysis warpglass_formats)
