warpglass_library(wire SOURCES channel.cpp cycles.cpp lanes.cpp producer.cpp range_sender.cpp ring.cpp USES warpglass_base)

warpglass_tests(wire SOURCES wire_test.cpp USES warpglass_wire)
