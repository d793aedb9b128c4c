find_program(NODE_EXECUTABLE NAMES node nodejs REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/* market/*)
file(GLOB market_scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} market/*.entry.ts)
list(TRANSFORM market_scripts REPLACE "entry\\.ts$" js)
set(names index.html icon.svg app.css app.js surface_scene.js ${market_scripts})
set(folder ${CMAKE_CURRENT_BINARY_DIR}/files)
list(TRANSFORM names PREPEND ${folder}/ OUTPUT_VARIABLE files)

add_custom_command(OUTPUT ${files}
  COMMAND ${NODE_EXECUTABLE} tools/install.mjs build
  COMMAND ${NODE_EXECUTABLE} tools/bundle.mjs ${folder}
  DEPENDS ${sources} package-lock.json tools/bundle.mjs tsconfig.json
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Bundling the dashboard")

add_library(warpglass_web STATIC ${CMAKE_CURRENT_BINARY_DIR}/web_files.cpp ${files})
target_include_directories(warpglass_web PUBLIC embedded)
foreach(name ${names})
  string(MAKE_C_IDENTIFIER web_${name} symbol)
  warpglass_embed(warpglass_web ${symbol} ${folder}/${name})
  string(APPEND declarations "std::string_view ${symbol}();\n")
  string(APPEND lookups "  if (name == \"${name}\") return embedded::${symbol}();\n")
endforeach()
configure_file(embedded/web_files.cpp.in web_files.cpp @ONLY)

# Each tests/NAME.test.mjs of the calling folder is the test PREFIX.NAME.
function(warpglass_node_tests prefix)
  file(GLOB tests CONFIGURE_DEPENDS tests/*.test.mjs)
  foreach(path ${tests})
    get_filename_component(name ${path} NAME_WE)
    add_test(NAME ${prefix}.${name} COMMAND ${NODE_EXECUTABLE} ${path})
    set_tests_properties(${prefix}.${name} PROPERTIES ENVIRONMENT
      "WARPGLASS_BUILD=${PROJECT_BINARY_DIR};WARPGLASS_SANITIZER_RUNTIME=${WARPGLASS_SANITIZER_RUNTIME}")
  endforeach()
endfunction()

if(BUILD_TESTING)
  # `npm ci` empties node_modules, so this waits for the bundle.
  add_custom_target(web_test_packages ALL COMMAND ${NODE_EXECUTABLE} tools/install.mjs all . ../clients/node
                    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  add_dependencies(web_test_packages warpglass_web)

  warpglass_node_tests(web)
endif()
