function(interface_library target name)
  add_library(${target} SHARED ${ARGN})
  target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(${target} PRIVATE warpglass_base)
  warpglass_guest_library(${target} ${name})
endfunction()

# All of it. A part that needs more libraries names them in a .cmake file beside its sources.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
interface_library(warpglass_api warpglass ${sources})
target_compile_definitions(warpglass_api PRIVATE WARPGLASS_VERSION="${PROJECT_VERSION}")
# The marks alone, which need only glibc.
interface_library(warpglass_marks warpglass-marks mark_names.cpp marks.cpp)

# The Python package goes beside the library, where `warpglass run` points PYTHONPATH.
set(package ${PROJECT_SOURCE_DIR}/python)
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${package} ${package}/warpglass/*)
list(FILTER modules EXCLUDE REGEX "__pycache__")
foreach(module ${modules})
  set(copy ${WARPGLASS_LIB_DIR}/python/${module})
  add_custom_command(OUTPUT ${copy} DEPENDS ${package}/${module}
                     COMMAND ${CMAKE_COMMAND} -E copy ${package}/${module} ${copy})
  list(APPEND copies ${copy})
endforeach()
add_custom_target(warpglass_python ALL DEPENDS ${copies})
add_dependencies(warpglass_api warpglass_python)
cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL add_dependencies warpglass warpglass_marks warpglass_python)

file(GLOB parts CONFIGURE_DEPENDS *.cmake)
foreach(part ${parts})
  include(${part})
endforeach()

warpglass_tests(api SOURCES api_test.cpp USES warpglass_api)
if(TARGET api_test)
  target_compile_definitions(api_test PRIVATE WARPGLASS_FIXTURE="${PROJECT_SOURCE_DIR}/tests/fixtures/format-1.warp")
endif()
