warpglass_library(debug
  SOURCES break_rule.cpp breakpoints.cpp debugger.cpp desk.cpp excerpt_saver.cpp hold_view.cpp idle_gaps.cpp
          probe_launcher.cpp program_facts.cpp step_estimate.cpp tap.cpp
  USES warpglass_capture warpglass_probe warpglass_rules warpglass_stacks warpglass_store)

warpglass_tests(debug SOURCES debug_test.cpp USES warpglass_debug)
