set(WARPGLASS_SANITIZE "" CACHE STRING "Clang's sanitizers, as in: address,undefined")
option(WARPGLASS_FUZZ "Instrument for libFuzzer, and build the fuzzers" OFF)
if(NOT WARPGLASS_SANITIZE)
  return()
endif()

set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only -fno-omit-frame-pointer")
add_compile_options(-fsanitize=${WARPGLASS_SANITIZE} -fno-sanitize-recover=all)
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=${WARPGLASS_SANITIZE})
if(WARPGLASS_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  return()
endif()

if(WARPGLASS_SANITIZE STREQUAL "thread")
  return() # Its runtime cannot be preloaded, so its preset leaves out the tests that run other people's programs.
endif()

# Our libraries are loaded by Python and by other programs that have no sanitizer, so the tests preload a shared one.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so
                OUTPUT_VARIABLE WARPGLASS_SANITIZER_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE)
get_filename_component(runtime_folder ${WARPGLASS_SANITIZER_RUNTIME} DIRECTORY)
add_link_options(-shared-libsan LINKER:-rpath,${runtime_folder})
