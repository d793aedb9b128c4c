warpglass_library(probe
  SOURCES cpu_bench.cpp cpu_kernels_simd.cpp cuda_bench.cpp opencl_bench.cpp probe.cpp ptx.cpp saved_ceilings.cpp
          sized_run.cpp
  USES warpglass_model
  PRIVATE_USES warpglass_highway OpenCL::Headers)

warpglass_tests(probe SOURCES probe_test.cpp USES warpglass_engine Boost::json NEEDS warpglass stand_in_cuda_for_probe)
if(BUILD_TESTING AND CUDAToolkit_FOUND)
  target_include_directories(probe_test SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(probe_test PRIVATE WARPGLASS_PTXAS="${CUDAToolkit_BIN_DIR}/ptxas")
endif()
