warpglass_library(base
  SOURCES api_calls.cpp copy_kind.cpp csv.cpp cupti_search.cpp decimal.cpp demangle.cpp files.cpp iso_time.cpp
          json_writer.cpp launcher.cpp local_socket.cpp near_name.cpp opencl_api.cpp opencl_identity.cpp output_file.cpp
          parallel.cpp proc.cpp result.cpp shared_library.cpp simd.cpp sqlite.cpp text.cpp time.cpp units.cpp
          wall_clock.cpp
  USES fmt::fmt Threads::Threads ${CMAKE_DL_LIBS}
  PRIVATE_USES OpenCL::Headers SQLite::SQLite3 ${IBERTY_LIBRARY})
# The tracer takes only the files that it uses, and so needs neither fmt nor SQLite.
set_target_properties(warpglass_base PROPERTIES UNITY_BUILD OFF)

warpglass_tests(base SOURCES base_test.cpp parallel_test.cpp USES warpglass_base)
