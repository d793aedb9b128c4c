# libwarpglass.so lives in other people's programs: it exports only the C interface, brings its own C++ runtime, and is
# never unloaded. A part that needs more libraries names them in a .cmake file beside its sources.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "_test\\.cpp$")
add_library(warpglass_api SHARED ${sources})
target_include_directories(warpglass_api PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(warpglass_api PRIVATE WARPGLASS_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpglass_api PRIVATE warpglass_base)
target_link_options(warpglass_api PRIVATE
  -static-libstdc++ -static-libgcc LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:-Bsymbolic LINKER:-z,nodelete LINKER:-z,defs)
set_target_properties(warpglass_api PROPERTIES
  OUTPUT_NAME warpglass LIBRARY_OUTPUT_DIRECTORY ${WARPGLASS_LIB_DIR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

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

file(GLOB parts CONFIGURE_DEPENDS *.cmake)
foreach(part ${parts})
  include(${part})
endforeach()
