find_package(tomlplusplus REQUIRED)

file(GLOB commands CONFIGURE_DEPENDS *_command.cpp)
add_executable(warpglass arguments.cpp break_options.cpp command.cpp command_list.cpp main.cpp recording_options.cpp reference.cpp
                         settings_file.cpp site_options.cpp
                         terminal.cpp ${commands})
target_link_libraries(warpglass PRIVATE warpglass_engine warpglass_report warpglass_server warpglass_top CLI11::CLI11
                                        tomlplusplus::tomlplusplus)
set_source_files_properties(main.cpp PROPERTIES COMPILE_DEFINITIONS WARPGLASS_VERSION="${PROJECT_VERSION}")
set_target_properties(warpglass PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${WARPGLASS_BIN_DIR})
add_dependencies(warpglass warpglass_tracer)
target_link_libraries(warpglass PRIVATE warpglass_html_report warpglass_pictures)
target_sources(warpglass PRIVATE doctor/checks.cpp machine_look.cpp)
target_link_libraries(warpglass PRIVATE OpenCL::Headers)

warpglass_subfolders()
