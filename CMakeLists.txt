cmake_minimum_required(VERSION 3.25)
project(warpglass VERSION 0.1.0 LANGUAGES CXX)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

foreach(folder base model wire tracer store sensors capture formats probe analysis report engine cli)
  add_subdirectory(src/${folder})
endforeach()
add_subdirectory(examples)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
