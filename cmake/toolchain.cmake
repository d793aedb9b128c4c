set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

# Parts of the tree are linked into the tracer, which must export nothing but its entry points.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# Most of the time that a file takes, in the compiler and in clang-tidy, goes on the standard library's headers. So the
# files of a target are compiled in batches, and their private names must differ.
option(CMAKE_UNITY_BUILD "Compile the files of a target in batches" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)

# The build tree has the layout of an installation, so the executable finds its tracers the same way in both.
set(WARPGLASS_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(WARPGLASS_LIB_DIR ${PROJECT_BINARY_DIR}/lib/warpglass)
set(WARPGLASS_TEST_DIR ${PROJECT_BINARY_DIR}/testing)

# Designated initialisers leave members at their defaults on purpose.
set(warnings -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  list(APPEND warnings -Wno-subobject-linkage) # It takes the files of a batch for headers.
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  list(APPEND warnings -Wno-restrict) # It fires inside std::string (GCC bug 105329).
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${warnings};-ffunction-sections;-fdata-sections>")
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=>")
add_link_options(LINKER:--gc-sections LINKER:--as-needed)
option(CMAKE_COMPILE_WARNING_AS_ERROR "Fail on a warning" ON)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()
