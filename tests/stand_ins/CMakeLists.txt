if(WARPGLASS_SANITIZE) # These play C libraries, whose functions carry no C++ type to check a call against.
  add_compile_options(-fno-sanitize=function)
endif()

add_library(stand_in_machine STATIC machine.cpp recorded_table.cpp)
target_include_directories(stand_in_machine PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(stand_in_machine PUBLIC warpglass_base)
target_compile_definitions(stand_in_machine PRIVATE STAND_IN_RECORDINGS="${PROJECT_SOURCE_DIR}/tests/fixtures/h100")

# Each has the real library's soname, so that LD_LIBRARY_PATH selects it.
function(stand_in name library version)
  add_library(stand_in_${name} SHARED ${ARGN})
  target_link_libraries(stand_in_${name} PRIVATE stand_in_machine)
  set_target_properties(stand_in_${name} PROPERTIES
    OUTPUT_NAME ${library} SOVERSION ${version} LIBRARY_OUTPUT_DIRECTORY ${WARPGLASS_TEST_DIR}/stand_ins)
endfunction()

stand_in(nvml nvidia-ml 1 nvml.cpp)
stand_in(cuda cuda 1 cuda.cpp)
stand_in(cupti cupti 13 cupti_activity.cpp cupti_sampling.cpp)

add_executable(cuda_program cuda_program.cpp)
target_link_libraries(cuda_program PRIVATE stand_in_cuda stand_in_cupti stand_in_machine LibLZMA::LibLZMA)
target_include_directories(cuda_program PRIVATE ${PROJECT_SOURCE_DIR}/include)
set_target_properties(cuda_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${WARPGLASS_TEST_DIR})

stand_in(cuda_for_probe cuda 1 cuda.cpp cuda_for_probe.cpp)
set_target_properties(stand_in_cuda_for_probe PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${WARPGLASS_TEST_DIR}/stand_ins/probe)
add_executable(nvtx_program nvtx_program.cpp)
warpglass_use_toolkit_cupti(nvtx_program)
set_target_properties(nvtx_program PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${WARPGLASS_TEST_DIR})

stand_in(opencl opencl_driver 1 opencl_driver.cpp)
target_link_libraries(stand_in_opencl PRIVATE OpenCL::Headers)

add_executable(profiled_program ../programs/profiled.cpp)
target_link_libraries(profiled_program PRIVATE warpglass_api)
set_target_properties(profiled_program PROPERTIES CXX_STANDARD 17 RUNTIME_OUTPUT_DIRECTORY ${WARPGLASS_TEST_DIR})
