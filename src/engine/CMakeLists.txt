warpglass_library(engine
  SOURCES inputs.cpp
  USES warpglass_formats warpglass_store)
