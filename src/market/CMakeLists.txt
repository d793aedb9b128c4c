warpglass_library(market
  SOURCES candle_book.cpp coinbase.cpp feed_file.cpp intervals.cpp ledger.cpp live_source.cpp replay_source.cpp
          trade_gaps.cpp
  USES warpglass_net warpglass_prices
  PRIVATE_USES zstd::libzstd_shared)

warpglass_tests(market SOURCES market_test.cpp USES warpglass_market)
