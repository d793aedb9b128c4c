warpglass_library(arrays
  SOURCES capture_channels.cpp named_numbers.cpp npy_reader.cpp number_array.cpp text_reader.cpp
  USES warpglass_captures warpglass_formats
  PRIVATE_USES warpglass_prices)

warpglass_tests(arrays SOURCES arrays_test.cpp USES warpglass_arrays)
