warpglass_library(tracer_parts
  SOURCES ending_signals.cpp gate.cpp range_flags.cpp recorder_link.cpp session.cpp
          cuda/activity_decoder.cpp cuda/callback_watch.cpp cuda/cuda_tracer.cpp cuda/launch_callbacks.cpp
          opencl/clock_fit.cpp opencl/devices.cpp opencl/next.cpp opencl/opencl_tracer.cpp
  USES warpglass_wire OpenCL::Headers)
target_compile_definitions(warpglass_tracer_parts PUBLIC
  CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_0_APIS CL_USE_DEPRECATED_OPENCL_1_1_APIS
  CL_USE_DEPRECATED_OPENCL_1_2_APIS CL_USE_DEPRECATED_OPENCL_2_0_APIS CL_USE_DEPRECATED_OPENCL_2_2_APIS)
if(WARPGLASS_SANITIZE STREQUAL "thread")
  target_compile_options(warpglass_tracer_parts PUBLIC -include ${PROJECT_SOURCE_DIR}/tests/sanitizers/visible_timed_locks.hpp)
endif()

# One library serves as CUDA injection, NVTX injection, OpenCL layer, OpenCL preload and the way of libwarpglass's
# marks, so a process has one producer. It needs only glibc.
add_library(warpglass_tracer MODULE
  marks.cpp nvtx.cpp profile.cpp ranges.cpp cuda/injection.cpp opencl/enqueue_hooks.cpp opencl/host_hooks.cpp
  opencl/layer.cpp opencl/queue_hooks.cpp)
target_link_libraries(warpglass_tracer PRIVATE warpglass_tracer_parts)
warpglass_guest_library(warpglass_tracer warpglass-tracer)

warpglass_tests(tracer SOURCES tracer_test.cpp cuda/cupti_abi_test.cpp USES warpglass_tracer_parts)
warpglass_use_toolkit_cupti(tracer_test)
