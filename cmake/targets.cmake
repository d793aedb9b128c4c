# warpglass_library(NAME SOURCES ... [USES ...] [PRIVATE_USES ...]) declares the library of one folder.
function(warpglass_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;PRIVATE_USES")
  add_library(warpglass_${name} STATIC ${arg_SOURCES})
  target_include_directories(warpglass_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(warpglass_${name} PUBLIC ${arg_USES} PRIVATE ${arg_PRIVATE_USES})
  # These include themselves once for each set of vector instructions, so they cannot share a batch.
  list(FILTER arg_SOURCES INCLUDE REGEX "_simd\\.cpp$")
  set_source_files_properties(${arg_SOURCES} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# For a library that lives in other people's programs: it exports only what its folder's exports.map lists, brings its
# own C++ runtime, and is never unloaded.
function(warpglass_guest_library target name)
  set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:-Bsymbolic LINKER:-z,nodelete)
  if(NOT WARPGLASS_SANITIZE) # A sanitizer must see every new and delete.
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc LINKER:-z,defs)
  endif()
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${WARPGLASS_LIB_DIR} LINK_DEPENDS ${exports})
endfunction()

# Adds each folder within this one that has a CMakeLists.txt.
function(warpglass_subfolders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list ${lists})
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# warpglass_embed(TARGET NAME FILE) gives the target `std::string_view warpglass::embedded::NAME()`: the bytes of the
# file, which may be generated. A NUL follows them.
function(warpglass_embed target name file)
  get_filename_component(file ${file} ABSOLUTE)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_${name}.cpp)
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.cpp.in ${source} @ONLY)
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file} SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${source})
endfunction()

# warpglass_tests(NAME SOURCES ... [USES ...] [NEEDS ...]) declares the tests of one folder. NEEDS names the programs
# and libraries that they run or load.
function(warpglass_tests name)
  if(NOT BUILD_TESTING)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;NEEDS")
  add_executable(${name}_test ${arg_SOURCES})
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${WARPGLASS_TEST_DIR})
  # Test bodies compile three times faster unoptimised, and the work that they test is in the libraries.
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE ${arg_USES} warpglass_test_support GTest::gmock_main)
  if(arg_NEEDS)
    add_dependencies(${name}_test ${arg_NEEDS})
  endif()
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
endfunction()

# Gives a target the toolkit's headers and WARPGLASS_TOOLKIT_CUPTI, the path of its libcupti, when there is a toolkit.
function(warpglass_use_toolkit_cupti target)
  if(TARGET ${target} AND CUPTI_INCLUDE_DIR AND CUPTI_LIBRARY)
    target_include_directories(${target} SYSTEM PRIVATE ${CUPTI_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
    target_compile_definitions(${target} PRIVATE WARPGLASS_TOOLKIT_CUPTI="${CUPTI_LIBRARY}")
  endif()
endfunction()
