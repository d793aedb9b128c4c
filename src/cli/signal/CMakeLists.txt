file(GLOB sources CONFIGURE_DEPENDS *.cpp)
warpglass_library(signal_commands SOURCES ${sources} USES warpglass_capture_samples warpglass_chart warpglass_engine
                  warpglass_signal_service)
target_link_libraries(warpglass PRIVATE warpglass_signal_commands)
