warpglass_library(health SOURCES health.cpp USES warpglass_model)
