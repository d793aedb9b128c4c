warpglass_library(report
  SOURCES json_report.cpp page.cpp sources_text.cpp text_report.cpp totals_json.cpp totals_text.cpp verdict_json.cpp
          verdict_text.cpp
          diff_json.cpp diff_text.cpp health_json.cpp health_text.cpp kernel_detail.cpp kernel_table.cpp
  USES warpglass_analysis warpglass_diff)

# A library of its own, so that only what embeds the page waits for it.
warpglass_library(html_report SOURCES html_report.cpp USES warpglass_base PRIVATE_USES warpglass_web)

warpglass_tests(report SOURCES report_test.cpp USES warpglass_report Boost::json)
warpglass_tests(kernel_report SOURCES kernel_report_test.cpp USES warpglass_report Boost::json)
