warpglass_library(live SOURCES live_tap.cpp USES warpglass_store)
