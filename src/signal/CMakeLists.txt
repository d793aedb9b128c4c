warpglass_library(signal
  SOURCES analytic.cpp checks.cpp cumulants.cpp dna.cpp fam.cpp fft.cpp matrix.cpp samples.cpp spectrum.cpp
          statistics.cpp wigner.cpp window.cpp
          dispatch.cpp progress.cpp roots.cpp row_pool.cpp
          cpu/correlate.cpp cpu/fft_plan.cpp cpu/kernels_simd.cpp cpu/run_sums.cpp cpu/sample_reader.cpp
          cpu/segment_power.cpp cpu/wigner_rows.cpp
  USES warpglass_gpu
  PRIVATE_USES warpglass_highway)

warpglass_subfolders()
