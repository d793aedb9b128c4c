# FreeType and what it needs are linked statically where they can be: shared, they slow the start of every command.
# The archives are not position-independent, so libwarpglass.so cannot take them.
find_package(Freetype REQUIRED)
find_library(FREETYPE_ARCHIVE libfreetype.a)
find_library(PNG_ARCHIVE libpng16.a)
find_library(BROTLI_DECODER_ARCHIVE libbrotlidec.a)
find_library(BROTLI_COMMON_ARCHIVE libbrotlicommon.a)
set(archives ${FREETYPE_ARCHIVE} ${PNG_ARCHIVE} ${BROTLI_DECODER_ARCHIVE} ${BROTLI_COMMON_ARCHIVE})
set(freetype ${FREETYPE_LIBRARIES})
if(NOT archives MATCHES NOTFOUND)
  list(TRANSFORM archives REPLACE ".+" "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:\\0>")
  set(freetype ${archives} "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,SHARED_LIBRARY>:${FREETYPE_LIBRARY}>")
endif()
find_file(CHART_FONT DejaVuSans.ttf REQUIRED
  PATH_SUFFIXES fonts share/fonts/truetype/dejavu share/fonts/dejavu-sans-fonts share/fonts/TTF)

warpglass_library(chart
  SOURCES batch.cpp chart.cpp candle_list.cpp live_renderer.cpp options.cpp renderer.cpp
          cpu/canvas.cpp cpu/kernels_simd.cpp cuda/resident_series.cpp cuda/scene_batch.cpp
          draw/painter.cpp draw/palette.cpp draw/stamps.cpp draw/trace.cpp
          encode/codebook.cpp encode/png.cpp encode/prefix_code.cpp encode/webp.cpp
          layout/bars.cpp layout/candles.cpp layout/furniture.cpp layout/heat_map.cpp layout/indicators.cpp
          layout/label.cpp layout/outline.cpp layout/plot.cpp layout/scatter.cpp layout/sheet.cpp layout/ticks.cpp
          layout/time_ticks.cpp
  USES warpglass_gpu
  PRIVATE_USES warpglass_highway ${freetype} ZLIB::ZLIB)
target_include_directories(warpglass_chart SYSTEM PRIVATE ${FREETYPE_INCLUDE_DIRS})
# g++ would gather the places of six bits into a vector, which takes longer than storing each.
set_property(SOURCE cpu/kernels_simd.cpp APPEND PROPERTY COMPILE_OPTIONS -fno-tree-slp-vectorize)
warpglass_embed(warpglass_chart chart_font ${CHART_FONT})
warpglass_kernels(warpglass_chart cuda/chart_kernels.cu)

if(BUILD_TESTING)
  find_package(PNG REQUIRED)
  find_library(WEBP_LIBRARY webp REQUIRED)
  find_library(RAPIDCHECK_LIBRARY rapidcheck REQUIRED)
  add_library(warpglass_test_images STATIC ${PROJECT_SOURCE_DIR}/tests/support/image.cpp)
  target_link_libraries(warpglass_test_images PRIVATE warpglass_test_support PNG::PNG ${WEBP_LIBRARY})
endif()
warpglass_tests(chart SOURCES encode/encode_test.cpp layout/layout_test.cpp renderer_test.cpp
  USES warpglass_chart warpglass_test_images ${RAPIDCHECK_LIBRARY}
  NEEDS emulated_gpu)
