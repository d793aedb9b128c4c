find_package(Boost 1.81 REQUIRED)
find_package(OpenSSL 3 REQUIRED)

warpglass_library(net
  SOURCES access.cpp http_client.cpp http_server.cpp url.cpp websocket.cpp
  USES warpglass_base
  PRIVATE_USES Boost::headers OpenSSL::SSL)
# Beast is slow to compile. Only the server is in the way of a frame.
set_source_files_properties(http_client.cpp http_server.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(http_client.cpp PROPERTIES COMPILE_OPTIONS -Og)

warpglass_tests(net SOURCES net_test.cpp USES warpglass_net)
