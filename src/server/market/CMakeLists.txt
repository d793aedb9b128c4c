warpglass_library(chart_server
  SOURCES chart_server.cpp chart_viewer.cpp shared_chart.cpp viewpoint.cpp
  USES warpglass_chart warpglass_net
  PRIVATE_USES warpglass_web)
warpglass_embed(warpglass_chart_server market_page ${PROJECT_SOURCE_DIR}/web/market/page.html)
