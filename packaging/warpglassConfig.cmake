# find_package(warpglass) gives the target warpglass::warpglass, for C and for C++17 or later.
if(NOT TARGET warpglass::warpglass)
  get_filename_component(_warpglass_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(_warpglass_prefix "${_warpglass_prefix}/../../.." ABSOLUTE)
  add_library(warpglass::warpglass SHARED IMPORTED)
  set_target_properties(warpglass::warpglass PROPERTIES
    IMPORTED_LOCATION "${_warpglass_prefix}/lib/warpglass/libwarpglass.so"
    IMPORTED_SONAME libwarpglass.so
    INTERFACE_INCLUDE_DIRECTORIES "${_warpglass_prefix}/include"
    INTERFACE_COMPILE_FEATURES cxx_std_17)
  unset(_warpglass_prefix)
endif()
