add_library(warpglass_test_support STATIC support/environment.cpp support/memory_recording.cpp
  support/simulated_run.cpp)
target_include_directories(warpglass_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(warpglass_test_support PUBLIC warpglass_store GTest::gmock PRIVATE LibLZMA::LibLZMA)
target_compile_definitions(warpglass_test_support PRIVATE
  WARPGLASS_SOURCE_DIR="${PROJECT_SOURCE_DIR}" WARPGLASS_BUILD_DIR="${PROJECT_BINARY_DIR}")
add_subdirectory(emulated_gpu)
add_subdirectory(stand_ins)
add_subdirectory(e2e)
add_subdirectory(fuzz)
