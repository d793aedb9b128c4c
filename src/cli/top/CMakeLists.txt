find_library(NCURSESW_LIBRARY ncursesw REQUIRED)
find_library(TINFO_LIBRARY NAMES tinfow tinfo ncursesw REQUIRED)

warpglass_library(top
  SOURCES bars.cpp canvas.cpp device_table.cpp findings.cpp frame.cpp graphs.cpp history.cpp live.cpp log_lines.cpp
          moments.cpp process_table.cpp readouts.cpp replay.cpp screen.cpp signal_pipe.cpp view.cpp widgets.cpp
  USES warpglass_watch warpglass_health warpglass_report
  PRIVATE_USES ${NCURSESW_LIBRARY} ${TINFO_LIBRARY})

warpglass_tests(top SOURCES top_test.cpp USES warpglass_top)
