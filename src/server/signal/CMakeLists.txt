# Only its header: messaging.cpp loads the library.
find_path(ZMQ_INCLUDE_DIR zmq.h REQUIRED)

warpglass_library(signal_service
  SOURCES call_input.cpp capture_pictures.cpp capture_routes.cpp counters.cpp decimal_arrays.cpp dispatcher.cpp
          endpoint.cpp estimator_calls.cpp estimator_json.cpp fields.cpp gpu_memory.cpp key_files.cpp messaging.cpp
          narrow_band.cpp reply.cpp request.cpp request_arrays.cpp service.cpp transform_calls.cpp work_queue.cpp
  USES warpglass_arrays warpglass_capture_samples warpglass_estimators warpglass_server)
target_include_directories(warpglass_signal_service SYSTEM PRIVATE ${ZMQ_INCLUDE_DIR})

warpglass_tests(signal_service SOURCES service_test.cpp USES warpglass_signal_service)
