warpglass_library(server
  SOURCES dcgm_metrics.cpp exposition.cpp metrics.cpp routes.cpp serve.cpp status_page.cpp
  USES warpglass_watch)

warpglass_tests(server SOURCES server_test.cpp USES warpglass_server)

warpglass_subfolders()
