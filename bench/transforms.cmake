benchmark_program(transform_speed warpglass_signal)

# FFTW is under the GPL, so only this program, which is never shipped, links it.
find_library(FFTW_FLOAT fftw3f)
if(FFTW_FLOAT)
  benchmark_program(fft_speed warpglass_signal ${FFTW_FLOAT})
endif()
