warpglass_library(chart_command
  SOURCES file_mode.cpp live_mode.cpp outputs.cpp request.cpp table_chart.cpp
  USES warpglass_chart_server warpglass_engine warpglass_market warpglass_pictures)
target_link_libraries(warpglass PRIVATE warpglass_chart_command)
