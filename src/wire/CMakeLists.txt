warpglass_library(wire SOURCES channel.cpp producer.cpp ring.cpp USES warpglass_base)

warpglass_tests(wire SOURCES wire_test.cpp USES warpglass_wire)
