warpglass_library(gpu SOURCES device.cpp memory_pool.cpp placement.cpp stream.cpp USES warpglass_base)
if(CUDAToolkit_NVCC_EXECUTABLE)
  target_compile_definitions(warpglass_gpu PRIVATE WARPGLASS_HAS_KERNELS)
endif()

warpglass_tests(gpu SOURCES gpu_test.cpp USES warpglass_gpu NEEDS emulated_gpu)
if(BUILD_TESTING)
  warpglass_kernels(gpu_test test_kernels.cu)
endif()
