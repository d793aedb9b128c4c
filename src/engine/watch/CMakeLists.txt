warpglass_library(watch
  SOURCES day_history.cpp fleet.cpp flight_recorder.cpp incident_folder.cpp incidents.cpp program_stats.cpp
          recent_rows.cpp standing_tracer.cpp watch.cpp webhook.cpp
  USES warpglass_engine warpglass_health warpglass_net warpglass_pictures warpglass_rules)

warpglass_tests(watch SOURCES watch_test.cpp USES warpglass_watch)
