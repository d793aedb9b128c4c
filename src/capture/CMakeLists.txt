warpglass_library(capture
  SOURCES coverage_writer.cpp cycle_bridge.cpp injection.cpp process_directory.cpp program.cpp receiver.cpp
          signal_inbox.cpp signal_witness.cpp trace_schedule.cpp traced_process.cpp training_writer.cpp
          untraced_runtimes.cpp wrappers.cpp
  USES warpglass_model warpglass_wire)

add_subdirectory(stacks)

warpglass_tests(capture SOURCES capture_test.cpp USES warpglass_capture)
