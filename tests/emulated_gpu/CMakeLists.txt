get_property(kernel_files GLOBAL PROPERTY WARPGLASS_KERNEL_FILES)
if(NOT kernel_files)
  add_custom_target(emulated_gpu)
  return()
endif()

find_package(Boost 1.81 REQUIRED COMPONENTS context)
add_library(emulated_gpu SHARED block.cpp driver.cpp memory.cpp ${kernel_files})
target_include_directories(emulated_gpu PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_include_directories(emulated_gpu SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(emulated_gpu PRIVATE warpglass_base Boost::context)
if(WARPGLASS_SANITIZE) # The sanitizers lose their way when a fiber changes stacks.
  target_compile_options(emulated_gpu PRIVATE -fno-sanitize=all)
endif()
set_target_properties(emulated_gpu PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${WARPGLASS_TEST_DIR}/emulated_gpu)

# nvcc has given its warnings. A misaligned vector traps here, as it would fault on a GPU.
set(options -include emulated_gpu/device_code.hpp -O1 -w -fno-strict-aliasing -fsanitize=alignment,bounds
            -fsanitize-undefined-trap-on-error)
set_source_files_properties(${kernel_files} PROPERTIES LANGUAGE CXX COMPILE_OPTIONS "${options}")
