find_library(ISAL_LIBRARY isal REQUIRED)

warpglass_library(formats
  SOURCES export.cpp identify.cpp import.cpp sample_builder.cpp stack_text.cpp trace_builder.cpp
          chrome/catalog_block.cpp chrome/copy_sizes.cpp chrome/event.cpp chrome/event_writer.cpp chrome/lanes.cpp
          chrome/own_events.cpp chrome/reader.cpp chrome/resume.cpp chrome/torch_events.cpp chrome/torch_header.cpp
          chrome/writer.cpp
          io/csv_scanner.cpp io/decoders.cpp io/input.cpp io/output.cpp
          json/parser.cpp json/scanner.cpp json/value.cpp
          nsys/cuda.cpp nsys/gpu_metrics.cpp nsys/nvtx.cpp nsys/reader.cpp nsys/tables.cpp nsys/target.cpp
          rocprof/csv_reader.cpp rocprof/csv_tables.cpp rocprof/json_reader.cpp rocprof/records.cpp
          tables/plain_table.cpp tables/writers.cpp
  USES warpglass_model
  PRIVATE_USES ${ISAL_LIBRARY})

warpglass_tests(formats
  SOURCES chrome/import_test.cpp export_test.cpp vendors_test.cpp
  USES warpglass_formats Boost::json SQLite::SQLite3 ZLIB::ZLIB)

warpglass_subfolders()
