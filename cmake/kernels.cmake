# warpglass_kernels(TARGET FILE.cu...) gives the target `embedded::FILE_ptx()` for each file: PTX, which the driver
# compiles for any GPU from Turing on. Without a toolkit it is empty. src/gpu/kernel.cuh says what a file may hold.
function(warpglass_kernels target)
  foreach(file ${ARGN})
    get_filename_component(name ${file} NAME_WE)
    get_filename_component(source ${file} ABSOLUTE)
    set(ptx ${CMAKE_CURRENT_BINARY_DIR}/${name}.ptx)
    if(CUDAToolkit_NVCC_EXECUTABLE)
      add_custom_command(OUTPUT ${ptx} DEPENDS ${source} DEPFILE ${ptx}.d
        COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -ptx -std=c++20 -arch=compute_75 --expt-relaxed-constexpr
                -Werror all-warnings -ccbin ${CMAKE_CXX_COMPILER} -I${PROJECT_SOURCE_DIR}/src -MD -MF ${ptx}.d
                ${source} -o ${ptx})
      set_property(GLOBAL APPEND PROPERTY WARPGLASS_KERNEL_FILES ${source})
      if(BUILD_TESTING)
        add_test(NAME ptx.${name} COMMAND ${CUDAToolkit_BIN_DIR}/ptxas -arch=sm_90 ${ptx} -o ${ptx}.cubin)
      endif()
    elseif(NOT EXISTS ${ptx})
      file(TOUCH ${ptx})
    endif()
    warpglass_embed(${target} ${name}_ptx ${ptx})
  endforeach()
endfunction()
