find_library(ISAL_LIBRARY isal REQUIRED)

warpglass_library(formats
  SOURCES identify.cpp import.cpp sample_builder.cpp trace_builder.cpp
          chrome/copy_sizes.cpp chrome/event.cpp chrome/reader.cpp chrome/resume.cpp chrome/torch_events.cpp
          chrome/torch_header.cpp
          io/decoders.cpp io/input.cpp
          json/parser.cpp json/scanner.cpp json/value.cpp
  USES warpglass_model
  PRIVATE_USES ${ISAL_LIBRARY})
