warpglass_library(store
  SOURCES chunk_codec.cpp chunk_file.cpp column_codec.cpp decimal_column.cpp file_writer.cpp memory_chunks.cpp
          recording.cpp recording_builder.cpp save_recording.cpp thinning.cpp
  USES warpglass_model
  PRIVATE_USES zstd::libzstd_shared)

warpglass_tests(store SOURCES codec_test.cpp file_test.cpp recording_test.cpp USES warpglass_store)
