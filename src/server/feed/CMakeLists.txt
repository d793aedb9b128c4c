warpglass_library(feed
  SOURCES answers.cpp backlog.cpp conversation.cpp feed.cpp follower.cpp frames.cpp hub.cpp messages.cpp request.cpp
          snapshot.cpp task_queue.cpp verdicts.cpp
          history/buckets.cpp history/history.cpp history/idle_history.cpp history/indexed_chunk.cpp history/lookups.cpp
          history/shelf.cpp history/tallies.cpp history/zoom.cpp
  USES warpglass_formats warpglass_live warpglass_net warpglass_report
  PRIVATE_USES ZLIB::ZLIB)
target_compile_definitions(warpglass_feed PRIVATE WARPGLASS_VERSION="${PROJECT_VERSION}")

warpglass_tests(feed SOURCES feed_test.cpp history/history_test.cpp USES warpglass_engine warpglass_feed Boost::json)
