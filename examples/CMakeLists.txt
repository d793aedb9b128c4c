add_custom_target(examples)

# With debug information, so that findings can name their lines.
function(example name source)
  add_executable(${name} ${source})
  target_compile_options(${name} PRIVATE -g)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
  add_dependencies(examples ${name})
endfunction()

example(opencl_pipeline opencl_pipeline.cpp)
target_compile_definitions(opencl_pipeline PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(opencl_pipeline PRIVATE OpenCL::Headers ${OPENCL_LOADER})

if(CUDAToolkit_NVCC_EXECUTABLE)
  # Through a custom command: enabling CMake's CUDA language would add seconds to every configuration.
  set(object ${CMAKE_CURRENT_BINARY_DIR}/cuda_pipeline.o)
  add_custom_command(OUTPUT ${object} DEPENDS cuda_pipeline.cu pipeline.hpp
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++17 -O2 -g -arch=compute_75 -Werror all-warnings -Xcompiler -fPIE
            -ccbin ${CMAKE_CXX_COMPILER} -c ${CMAKE_CURRENT_SOURCE_DIR}/cuda_pipeline.cu -o ${object})
  example(cuda_pipeline ${object})
  set_target_properties(cuda_pipeline PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(cuda_pipeline PRIVATE CUDA::cudart_static)
endif()
