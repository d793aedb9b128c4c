benchmark_program(chart_speed warpglass_chart)
target_include_directories(chart_speed PRIVATE ${PROJECT_SOURCE_DIR}/tests)
