target_link_libraries(warpglass_api PRIVATE warpglass_chart_server)

# Dash serves a component's script from its Python package.
set(dash_script ${WARPGLASS_LIB_DIR}/python/warpglass/dash.js)
add_custom_command(OUTPUT ${dash_script} DEPENDS warpglass_web
                   COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_BINARY_DIR}/web/files/market/dash.js ${dash_script})
add_custom_target(warpglass_dash_script DEPENDS ${dash_script})
add_dependencies(warpglass_api warpglass_dash_script)
