warpglass_library(prices
  SOURCES calendar_words.cpp characters.cpp column_names.cpp date_order.cpp grid.cpp numbers.cpp price_columns.cpp
          price_table.cpp sheet.cpp time_column.cpp timestamps.cpp unnamed_prices.cpp
  USES warpglass_formats)

warpglass_tests(prices SOURCES prices_test.cpp USES warpglass_prices)

# Part of glibc, but a library of its own in conda-forge.
find_package(Iconv REQUIRED)
target_link_libraries(warpglass_prices PRIVATE Iconv::Iconv)
