warpglass_library(engine
  SOURCES attach.cpp destination.cpp inputs.cpp recorder.cpp run.cpp
  USES warpglass_capture warpglass_debug warpglass_formats warpglass_live warpglass_probe warpglass_sensors
       warpglass_stacks warpglass_store)

warpglass_subfolders()
