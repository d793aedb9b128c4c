warpglass_library(server
  SOURCES chart_route.cpp dcgm_metrics.cpp debug_json.cpp debug_link.cpp
          exposition.cpp metrics.cpp routes.cpp serve.cpp serve_files.cpp served_run.cpp site.cpp
          status_page.cpp watch_routes.cpp
  USES warpglass_feed warpglass_watch
  PRIVATE_USES warpglass_html_report warpglass_web)

warpglass_tests(server SOURCES server_test.cpp USES warpglass_server)

warpglass_subfolders()
