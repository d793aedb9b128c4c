warpglass_library(report
  SOURCES json_report.cpp page.cpp sources_text.cpp text_report.cpp totals_json.cpp totals_text.cpp verdict_json.cpp
          verdict_text.cpp
          kernel_detail.cpp kernel_table.cpp
  USES warpglass_analysis)
