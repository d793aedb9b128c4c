warpglass_library(report SOURCES page.cpp USES warpglass_model)
