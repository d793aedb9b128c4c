find_package(LibLZMA REQUIRED)
find_package(OpenSSL 3 REQUIRED)

warpglass_library(captures
  SOURCES annotate.cpp archive.cpp blue.cpp capture.cpp names.cpp npy.cpp raw.cpp region.cpp sample_type.cpp
          selection.cpp sigmf.cpp sigmf_containers.cpp wav.cpp
  USES warpglass_base
  PRIVATE_USES warpglass_formats LibLZMA::LibLZMA OpenSSL::Crypto ZLIB::ZLIB)

warpglass_tests(captures SOURCES captures_test.cpp USES warpglass_captures)
