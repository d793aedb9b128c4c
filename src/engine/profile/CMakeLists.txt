warpglass_library(profile SOURCES recorder_main.cpp recorder_process.cpp talk.cpp USES warpglass_engine)
