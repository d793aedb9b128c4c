warpglass_library(signal
  SOURCES analytic.cpp checks.cpp cumulants.cpp dna.cpp fam.cpp fft.cpp matrix.cpp samples.cpp spectrum.cpp
          statistics.cpp wigner.cpp window.cpp
          dispatch.cpp progress.cpp roots.cpp row_pool.cpp
          cpu/correlate.cpp cpu/fft_plan.cpp cpu/kernels_simd.cpp cpu/run_sums.cpp cpu/sample_reader.cpp
          cpu/segment_power.cpp cpu/wigner_rows.cpp
          cuda/backend.cpp cuda/flight.cpp cuda/group_plan.cpp cuda/rows.cpp cuda/stretches.cpp cuda/sums.cpp
  USES warpglass_gpu
  PRIVATE_USES warpglass_highway)
warpglass_kernels(warpglass_signal cuda/signal_fam.cu cuda/signal_rows.cu cuda/signal_sums.cu)

if(BUILD_TESTING)
  warpglass_library(signal_reference SOURCES testing/reference.cpp USES warpglass_signal)
endif()
warpglass_tests(signal
  SOURCES agreement_test.cpp cuda/cuda_test.cpp definitions_test.cpp
  USES warpglass_signal_reference
  NEEDS emulated_gpu)

warpglass_subfolders()
