add_custom_target(benchmarks)
if(BUILD_TESTING)
  add_dependencies(benchmarks cuda_program stand_in_nvml)
endif()

function(benchmark_program name)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE ${ARGN})
  add_dependencies(benchmarks ${name})
endfunction()

benchmark_program(monitor_cost warpglass_health warpglass_sensors)
benchmark_program(tracer_delay warpglass_engine)
benchmark_program(stack_cost warpglass_stacks)

add_library(cupti_floor MODULE cupti_floor.cpp)
target_link_libraries(cupti_floor PRIVATE warpglass_tracer_parts)
target_link_options(cupti_floor PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
add_dependencies(benchmarks cupti_floor)
