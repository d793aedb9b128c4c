# Linked statically, with what it needs: as shared libraries they would add to the start of every command.
find_package(Freetype REQUIRED)
find_library(FREETYPE_ARCHIVE libfreetype.a REQUIRED)
find_library(PNG_ARCHIVE libpng16.a REQUIRED)
find_library(BROTLI_DECODER_ARCHIVE libbrotlidec.a REQUIRED)
find_library(BROTLI_COMMON_ARCHIVE libbrotlicommon.a REQUIRED)
find_file(CHART_FONT DejaVuSans.ttf REQUIRED
  PATHS /usr/share/fonts PATH_SUFFIXES truetype/dejavu dejavu-sans-fonts dejavu TTF)

warpglass_library(chart
  SOURCES batch.cpp chart.cpp live_candles.cpp live_renderer.cpp options.cpp renderer.cpp
          cpu/canvas.cpp cpu/kernels_simd.cpp cuda/resident_series.cpp cuda/scene_batch.cpp
          draw/painter.cpp draw/palette.cpp draw/stamps.cpp draw/trace.cpp
          encode/codebook.cpp encode/png.cpp encode/prefix_code.cpp encode/webp.cpp
          layout/bars.cpp layout/candles.cpp layout/furniture.cpp layout/heat_map.cpp layout/indicators.cpp
          layout/label.cpp layout/outline.cpp layout/plot.cpp layout/scatter.cpp layout/sheet.cpp layout/ticks.cpp
          layout/time_ticks.cpp
  USES warpglass_gpu
  PRIVATE_USES warpglass_highway ${FREETYPE_ARCHIVE} ${PNG_ARCHIVE} ${BROTLI_DECODER_ARCHIVE} ${BROTLI_COMMON_ARCHIVE}
               ZLIB::ZLIB)
target_include_directories(warpglass_chart SYSTEM PRIVATE ${FREETYPE_INCLUDE_DIRS})
warpglass_embed(warpglass_chart chart_font ${CHART_FONT})
warpglass_kernels(warpglass_chart cuda/chart_kernels.cu)
