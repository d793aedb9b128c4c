warpglass_library(report
  SOURCES json_report.cpp page.cpp sources_text.cpp text_report.cpp totals_json.cpp totals_text.cpp verdict_json.cpp
          verdict_text.cpp time_parts.cpp
          diff_json.cpp diff_text.cpp health_json.cpp health_text.cpp kernel_detail.cpp kernel_table.cpp
  USES warpglass_analysis warpglass_diff)

warpglass_library(pictures
  SOURCES pictures/activity.cpp pictures/series.cpp pictures/series_picture.cpp pictures/verdict_picture.cpp
  USES warpglass_chart warpglass_report)

# A library of its own, so that only what embeds the page waits for it.
warpglass_library(html_report SOURCES html_report.cpp USES warpglass_base PRIVATE_USES warpglass_web)

warpglass_tests(report SOURCES report_test.cpp USES warpglass_report Boost::json)
warpglass_tests(kernel_report SOURCES kernel_report_test.cpp USES warpglass_report Boost::json)
warpglass_tests(pictures SOURCES pictures/pictures_test.cpp USES warpglass_pictures warpglass_test_images)
