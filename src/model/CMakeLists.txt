warpglass_library(model
  SOURCES catalog.cpp machine.cpp merge.cpp rollup.cpp sensor_table.cpp sink.cpp
  USES warpglass_base)

warpglass_tests(model SOURCES model_test.cpp USES warpglass_model)
