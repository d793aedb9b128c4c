warpglass_library(health
  SOURCES fault_rules.cpp health.cpp history.cpp pick.cpp score.cpp sensor_rules.cpp xid_table.cpp
  USES warpglass_model)

warpglass_tests(health SOURCES health_test.cpp USES warpglass_health warpglass_sensors)
