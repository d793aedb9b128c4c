warpglass_library(scan
  SOURCES activity.cpp bands.cpp channel.cpp flicker.cpp levels.cpp lines.cpp measure.cpp reconcile.cpp scan.cpp
          scan_json.cpp search.cpp search_band.cpp series.cpp
          classify.cpp constellations.cpp keying_clock.cpp keying_edges.cpp linear.cpp model.cpp ofdm.cpp
          onnx_runtime.cpp
  USES warpglass_signal)
# Samples are finite, so a complex product need not look for NaN.
target_compile_options(warpglass_scan PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fcx-limited-range> -fno-math-errno)
