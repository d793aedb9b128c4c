find_library(DW_LIBRARY dw REQUIRED)
find_library(ELF_LIBRARY elf REQUIRED)

warpglass_library(stacks
  SOURCES address_space.cpp elf_file.cpp process_memory.cpp process_sampler.cpp sampling_loop.cpp stack_sampler.cpp
          stack_writer.cpp thread_watch.cpp
          native/call_frames.cpp native/cpu_timer.cpp native/debug_info.cpp native/naming.cpp native/unwinder.cpp
          python/code_object.cpp python/interpreter.cpp python/layout.cpp
  USES warpglass_model
  PRIVATE_USES ${DW_LIBRARY} ${ELF_LIBRARY})

if(BUILD_TESTING)
  # One program to be sampled, built in the ways that unwind differently.
  function(warpglass_sampled_program name)
    add_executable(${name} ${PROJECT_SOURCE_DIR}/tests/programs/sampled.cpp)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${WARPGLASS_TEST_DIR})
    target_compile_options(${name} PRIVATE ${ARGN})
    target_link_libraries(${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  endfunction()
  warpglass_sampled_program(sampled_unoptimised -O0 -g -fstack-clash-protection)
  warpglass_sampled_program(sampled_optimised -O2 -g)
  warpglass_sampled_program(sampled_without_lines -O2 -g0 -fno-omit-frame-pointer)
endif()

warpglass_tests(stacks
  SOURCES stacks_test.cpp
  USES warpglass_stacks
  NEEDS sampled_unoptimised sampled_optimised sampled_without_lines)
